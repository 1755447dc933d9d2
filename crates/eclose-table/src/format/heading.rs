//! What the file says about a column before its first row.

use crate::kind::Kind;

#[derive(Default)]
pub(crate) struct Heading {
    /// It is empty until [`Source`](super::Source) has named the columns that the file does not.
    pub(crate) name: String,
    /// The name with its padding, if it has any.
    pub(crate) padded: Option<String>,
    pub(crate) kind: Option<Kind>,
    /// Its labels are declared, and so exact.
    pub(crate) is_nominal: bool,
    /// The file says that it is no predictor, as KEEL's `@inputs` can.
    pub(crate) is_ignored: bool,
    /// The header has a gap for it, as for a data frame's index.
    pub(crate) is_unnamed: bool,
}
