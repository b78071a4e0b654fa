//! Options for tables that each hold one sequence.

/// How tables with a row for each step become a batch. Where there is a model, it decides instead.
#[derive(Clone, Copy, Debug, Default)]
pub struct SequenceOptions {
    pub(crate) has_channels_last: bool,
    pub(crate) labels_last_step: bool,
}

impl SequenceOptions {
    /// The defaults: `[examples, features, steps]`, and labels from columns for every step.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives `[examples, steps, features]`.
    #[must_use]
    pub fn with_channels_last(self) -> Self {
        Self { has_channels_last: true, ..self }
    }

    /// Gives each sequence one label, that of its last row.
    #[must_use]
    pub fn with_last_label(self) -> Self {
        Self { labels_last_step: true, ..self }
    }
}
