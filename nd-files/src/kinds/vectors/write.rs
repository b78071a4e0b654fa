//! Writing the formats of word vectors.

use nd_core::{Code, DType, Error, Result};
use nd_io::Writer;
use nd_word2vec::{SaveOptions, internal};

use crate::conversion::Conversion;

pub(crate) fn write(conversion: &Conversion<'_>, out: &mut Writer<'_>) -> Result<()> {
    let &Conversion { document, format, options, .. } = conversion;
    let is_float32 = options.dtype.is_none_or(|dtype| dtype == DType::F32);
    let Some(target) = format.of_vectors().filter(|_| is_float32) else {
        let message = format!("{format} holds only float32; npz and safetensors hold other types");
        return Err(Error::new(Code::Unsupported, message));
    };
    let mut save = SaveOptions::new();
    if options.escapes {
        save = save.with_escaping();
    }

    if let Some(vectors) = document.vectors()
        && let Some(file) = vectors.file()
    {
        let stored = file.input.format();
        if stored == target && document.content.is_verbatim() && options.write.release().is_none() {
            // The survey has checked the rows, but not what lies beside them.
            file.input.check_entries()?;
            return out.put_all(&mut file.input.reader()?);
        }
        if stored.is_flat() && target.is_flat() {
            let shape = (vectors.summary.words(), vectors.summary.dimensions);
            return internal::encode_rows(vectors.rows()?, shape, out, target, &save);
        }
    }

    let embeddings = document.embeddings()?;
    document.warn_of_losses(format, out.findings())?;
    for tensor in document.tensors_beside_vectors() {
        out.findings().caution(Code::Lossy, format!("{format} has no place for {tensor}"));
    }
    internal::encode(&embeddings, out, target, &save)
}
