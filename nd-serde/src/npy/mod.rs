//! NumPy's `.npy` files, by NumPy's rules and not ND4J's.
//!
//! Versions 1 to 3, both byte orders and Fortran order are read. Writing gives little-endian values
//! in C order, which is all that ND4J reads correctly; `bfloat16` becomes `float32`.
//!
//! What ND4J 1.0.0-beta3 wrote for npy, which NumPy refuses, is read too.

pub(crate) mod header;
pub(crate) mod strings;

use nd_core::half::bf16;
use nd_core::half::slice::HalfFloatSliceExt;
use nd_core::internal::{Slice, SliceMut};
use nd_core::{Code, DType, Release, ReleaseRange, Result, Warning};
use nd_io::{Endian, RawValues, Reader, Source, Tensor, TensorInfo, Writer};

use self::header::Header;
use crate::codec::{ARRAY, ArrayCodec};

crate::verbs::reading_verbs!("npy", delimited open);
crate::verbs::writing_verbs!(encode);

impl ArrayCodec {
    /// NumPy's `.npy`.
    pub const NPY: Self = Self { has_magic, open: OPEN, encode };
}

fn has_magic(head: &[u8]) -> bool {
    head.starts_with(header::MAGIC) || head.starts_with(header::BETA3_MAGIC)
}

pub(crate) struct Parser<'a> {
    reader: Reader<'a>,
    info: Option<TensorInfo>,
    values: RawValues,
    is_from_beta3: bool,
}

fn open(mut reader: Reader<'_>) -> Result<Parser<'_>> {
    let header = reader.field(Header::read)?;
    Parser::after_header(reader, header, ARRAY)
}

impl<'a> Parser<'a> {
    pub fn after_header(reader: Reader<'a>, header: Header, name: &str) -> Result<Self> {
        let (dtype, endian) = header.numeric_type().map_err(|error| error.at(reader.origin()))?;
        let values = RawValues::begin(&reader, dtype, header.layout.len(), endian)?;
        let info = TensorInfo::new(name, dtype, header.layout, reader.remaining().is_some());
        if header.is_from_beta3 {
            let message = "ND4J 1.0.0-beta3's toNpyByteArray wrote this, with a header that NumPy refuses; \
                converting it repairs that. It records no order, so the values are right only if the array was in C order and no view";
            reader.cx().findings().warn(Warning::new(
                Code::Compatibility,
                reader.origin().clone(),
                message,
            ));
        }
        Ok(Self { reader, info: Some(info), values, is_from_beta3: header.is_from_beta3 })
    }
}

impl Source for Parser<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        Ok(self.info.take())
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        self.values.fill(&mut self.reader, out)
    }

    fn finish(&mut self) -> Result<()> {
        self.values.skip_rest(&mut self.reader)?;
        if self.is_from_beta3 {
            self.reader.skip(2, "the two stray bytes that 1.0.0-beta3 ends with")?;
            if !self.reader.at_end()? {
                let message = "there are more values than the shape has, as when 1.0.0-beta3 wrote a view; which of them are the view's is lost";
                return Err(self.reader.error(Code::Shape, message));
            }
        }
        self.reader.finish_exactly("an npy file ends with the values of its shape")
    }

    fn written_by(&self) -> Option<ReleaseRange> {
        self.is_from_beta3.then(|| ReleaseRange::new(Release::Beta3, Release::Beta3))
    }
}

pub(crate) fn encode(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
    let mut dtype = tensor.dtype();
    if dtype == DType::BF16 {
        dtype = DType::F32;
        let name = tensor.name();
        out.findings()
            .changed(format!("{name}: bfloat16 became float32, as NumPy has no such type"));
    }

    header::write(out, &header::descr(dtype), tensor.shape())?;
    tensor.for_each_row_major(&mut |values| match values.typed::<bf16>() {
        Some(narrow) => out.put_values(Slice::new(&narrow.to_f32_vec()), Endian::Little),
        None => out.put_values(values, Endian::Little),
    })
}
