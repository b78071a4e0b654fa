//! Arguments that several commands share.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use nd_files::nd_serde::csv::{DecimalMark, Header, TableOptions};
use nd_files::nd_serde::picture::PictureOptions;
use nd_files::nd_word2vec::{LoadOptions, Only};
use nd_files::{DType, Format, Limit, Release, Result};

#[derive(Args)]
#[command(next_help_heading = "For any command")]
pub struct Global {
    /// The DL4J release that wrote the inputs, for the rare file that can be read in two ways
    #[arg(long, global = true, value_name = "RELEASE")]
    pub written_by: Option<Release>,

    /// Raise or lower a limit: rank, entries, text, expanded, ratio, sparse, depth, wrappers, activations or pixels
    #[arg(long, global = true, value_name = "LIMIT=N", value_parser = limit)]
    pub max: Vec<(Limit, u64)>,
}

#[derive(Args)]
pub struct Writing {
    /// The DL4J release to write for, as in Maven: 0.9.1, 1.0.0-beta3, 1.0.0-M2.1
    #[arg(long)]
    pub release: Option<Release>,

    /// Replace the output if it exists
    #[arg(long, short)]
    pub force: bool,
}

#[derive(Args)]
pub struct Selection {
    /// Take only this tensor; `*` stands for any text. May be repeated
    #[arg(long = "tensor", value_name = "NAME")]
    pub tensors: Vec<String>,

    /// Also take a model's updater state, as 0_W/m, 0_W/v and so on
    #[arg(long, alias = "with-updater")]
    pub updater: bool,
}

#[derive(Args)]
#[command(next_help_heading = "For word vectors")]
pub struct Words {
    /// Take only the first N words
    #[arg(long, value_name = "N")]
    limit: Option<usize>,

    /// Take only the words in this file, which has one on each line
    #[arg(long = "words", value_name = "FILE")]
    list: Option<PathBuf>,

    /// Take only the words, or only the labels of documents
    #[arg(long, value_name = "ROWS", ignore_case = true)]
    pub only: Option<Rows>,

    /// Leave out rows whose word is empty or repeated, and mend broken UTF-8, with a warning
    #[arg(long)]
    lenient: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Rows {
    Words,
    Labels,
}

impl From<Rows> for Only {
    fn from(rows: Rows) -> Self {
        match rows {
            Rows::Words => Self::Words,
            Rows::Labels => Self::Labels,
        }
    }
}

impl Words {
    pub fn options(&self) -> Result<LoadOptions> {
        let mut options =
            LoadOptions::new().with_limit(self.limit).with_only(self.only.map(Only::from));
        if self.lenient {
            options = options.with_leniency();
        }
        match &self.list {
            Some(path) => options.with_words_in(path),
            None => Ok(options),
        }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "For delimited text")]
pub struct Table {
    /// The columns to read: names, indices from 0, or ranges such as 0-3
    #[arg(long, value_name = "C,...", value_delimiter = ',', allow_hyphen_values = true)]
    columns: Vec<String>,

    /// Read all columns but these
    #[arg(long, value_name = "C,...", value_delimiter = ',', allow_hyphen_values = true)]
    exclude_columns: Vec<String>,

    /// The delimiter, or `tab` or `space` [default: worked out]
    #[arg(long, value_parser = delimiter)]
    delimiter: Option<u8>,

    /// The decimal mark [default: worked out]
    #[arg(long, value_name = "MARK", ignore_case = true)]
    decimal: Option<Decimal>,

    /// The first row names the columns, even if the names are numbers or follow a #
    #[arg(long, conflicts_with = "no_header")]
    header: bool,

    /// The first row is data
    #[arg(long)]
    no_header: bool,

    /// Pass over this many lines first
    #[arg(long, value_name = "N", default_value_t, hide_default_value = true)]
    skip_rows: u64,

    /// Pass over this many lines at the end
    #[arg(long, value_name = "N", default_value_t, hide_default_value = true)]
    skip_footer: u64,

    /// The value of an empty cell, or of one such as NA; for example 0 or nan
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    missing: Option<f64>,

    /// More texts that mark a missing value, such as n.a. or -999
    #[arg(long, value_name = "TEXT,...", value_delimiter = ',', allow_hyphen_values = true)]
    missing_markers: Vec<String>,

    /// The encoding, such as windows-1252 [default: UTF-8, or what a byte order mark says]
    #[arg(long)]
    encoding: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Decimal {
    #[value(aliases = [".", "dot"])]
    Point,
    #[value(alias = ",")]
    Comma,
}

impl Table {
    pub fn options(&self) -> Result<TableOptions> {
        let header = match (self.header, self.no_header) {
            (true, _) => Header::Present,
            (_, true) => Header::Absent,
            _ => Header::Detect,
        };
        let decimal = self.decimal.map(|mark| match mark {
            Decimal::Point => DecimalMark::Point,
            Decimal::Comma => DecimalMark::Comma,
        });

        let options = TableOptions::new()
            .with_columns(&self.columns)
            .with_excluded_columns(&self.exclude_columns)
            .with_delimiter(self.delimiter)
            .with_decimal(decimal)
            .with_header(header)
            .with_skip_rows(self.skip_rows)
            .with_skip_footer(self.skip_footer)
            .with_missing(self.missing)
            .with_missing_markers(&self.missing_markers);
        match &self.encoding {
            Some(label) => options.with_encoding(label),
            None => Ok(options),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "For pictures and sequences")]
pub struct Examples {
    /// Resize pictures to this height and width, such as 224x224, or 224 [default: the model's, or their own]
    #[arg(long, value_name = "HxW", value_parser = image_size)]
    image_size: Option<[usize; 2]>,

    /// Give pictures 1, 3 or 4 channels [default: the model's, or their own]
    #[arg(long, value_name = "N")]
    channels: Option<usize>,

    /// Put red first, for a model that was trained outside DL4J [default: blue first, as in DataVec]
    #[arg(long)]
    rgb: bool,

    /// Take even a single table for one sequence, with a row for each step [default: if the model takes sequences]
    #[arg(long)]
    pub sequences: bool,
}

impl Examples {
    pub fn picture_options(&self) -> PictureOptions {
        let mut options = PictureOptions::new();
        if let Some([height, width]) = self.image_size {
            options = options.with_size(height, width);
        }
        if let Some(channels) = self.channels {
            options = options.with_channels(channels);
        }
        if self.rgb {
            options = options.with_rgb();
        }
        options
    }

    #[cfg(feature = "predict")]
    pub fn apply(&self, options: nd_files::OpenOptions) -> nd_files::OpenOptions {
        options
            .with_pictures(self.picture_options())
            .with_sequences(self.sequences.then(nd_files::SequenceOptions::new))
    }
}

fn image_size(text: &str) -> Result<[usize; 2], String> {
    let sides = text.split(['x', 'X', '×', ',']).map(|side| side.trim().parse().ok());
    match sides.collect::<Option<Vec<usize>>>().as_deref() {
        Some(&[side @ (1..)]) => Ok([side, side]),
        Some(&[height @ (1..), width @ (1..)]) => Ok([height, width]),
        _ => Err("expected a height and a width, such as 28x28".into()),
    }
}

pub fn format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.iter().map(|format| format.name()))
        .try_map(|name| name.parse::<Format>())
}

pub fn dtype() -> impl TypedValueParser<Value = DType> {
    PossibleValuesParser::new(DType::ALL.iter().map(|dtype| dtype.name()))
        .try_map(|name| name.parse::<DType>())
}

pub fn range(text: &str) -> Result<(f64, f64), String> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    if let Some((low, high)) = text.split_once(',')
        && let (Some(min), Some(max)) = (number(low), number(high))
        && min < max
        && (max - min).is_finite()
    {
        return Ok((min, max));
    }
    Err("expected a low and a high number, such as -1,1".into())
}

fn limit(text: &str) -> Result<(Limit, u64), String> {
    let (name, value) =
        text.split_once('=').ok_or("expected a name and a number, such as rank=64")?;
    let limit = name.parse::<Limit>().map_err(|error| error.to_string())?;
    let value = value.trim().parse::<u64>().map_err(|error| error.to_string())?;
    Ok((limit, value))
}

fn delimiter(text: &str) -> Result<u8, String> {
    match text.to_lowercase().as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        [_] => Ok(text.as_bytes()[0]),
        _ => Err("expected one ASCII character, `tab` or `space`".into()),
    }
}
