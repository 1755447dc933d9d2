//! The sizes past which a table is refused.

/// The most columns in a table.
pub const MOST_COLUMNS: usize = 100_000;
/// The most bytes in one row.
pub const MOST_ROW_BYTES: usize = 16 << 20;
/// The most cells in a [`Table`](crate::Table). A [`RowReader`](crate::RowReader) has no such limit.
pub const MOST_CELLS: usize = 500_000_000;
/// The most classes in a target.
pub const MOST_CLASSES: usize = 1000;
/// The most bytes in a workbook, packed or unpacked.
pub const MOST_WORKBOOK_BYTES: usize = 2 << 30;
/// The most bytes of text in a sheet, counting a text in each cell that shares it.
pub const MOST_SHEET_BYTES: u64 = 16 << 30;
/// The most items of one column of lists that can be tested. The rarest are left out.
pub const MOST_ITEMS: usize = 500;
/// The most such items times the number of rows.
pub const MOST_ITEM_CELLS: usize = 100_000_000;
