//! What a document that is delimited text says of itself.

use nd_serde::csv::TableSummary;

use crate::Document;
use crate::document::Body;

impl Document {
    /// How the table was read and what its columns hold, if this is delimited text.
    pub fn table(&self) -> Option<&TableSummary> {
        if let Body::Table(table) = &self.body { Some(table.summary()) } else { None }
    }
}
