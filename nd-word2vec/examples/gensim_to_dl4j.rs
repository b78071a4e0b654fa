//! Makes the zip that DL4J's `readWord2VecModel` loads from what gensim's `save_word2vec_format` wrote.

use std::env;
use std::error::Error;

use nd_word2vec::{Embeddings, Format};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, output, word] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: gensim_to_dl4j VECTORS OUT WORD".into());
    };

    Embeddings::load(input)?.save(output, Format::Dl4jWord2Vec)?;

    for neighbor in Embeddings::load(output)?.nearest(word, 2)? {
        println!("{} {:.3}", neighbor.word(), neighbor.similarity());
    }
    Ok(())
}
