//! The values of one Parquet column, written as a CSV file would have them.

use std::fmt::{self, Write};

use half::f16;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescriptor;

use crate::cell::{format_time, write_date};
use crate::labels::Labels;
use crate::limits::MOST_ROW_BYTES;

/// Adds the cells of that many further rows.
pub(super) type CellReader = Box<dyn FnMut(usize, &mut Labels) -> Result<()>>;

/// What a column's integers or bytes stand for.
#[derive(Clone, Copy)]
enum Meaning {
    Plain,
    Unsigned,
    /// With the number of digits after the point.
    Decimal(usize),
    /// With the seconds in a unit.
    Date(f64),
    Time(f64),
    HalfFloat,
}

impl Meaning {
    /// Older writers give only the converted type, and newer types have only the logical one.
    fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType as Old;
        let seconds = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1e-3,
            TimeUnit::MICROS => 1e-6,
            TimeUnit::NANOS => 1e-9,
        };
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(stamp)), _) => Self::Date(seconds(&stamp.unit)),
            (Some(LogicalType::Time(time)), _) => Self::Time(seconds(&time.unit)),
            (Some(LogicalType::Float16), _) => Self::HalfFloat,
            (_, Old::DATE) => Self::Date(86_400.0),
            (_, Old::TIMESTAMP_MILLIS) => Self::Date(1e-3),
            (_, Old::TIMESTAMP_MICROS) => Self::Date(1e-6),
            (_, Old::TIME_MILLIS) => Self::Time(1e-3),
            (_, Old::TIME_MICROS) => Self::Time(1e-6),
            (_, Old::DECIMAL) => Self::Decimal(column.type_scale().clamp(0, 400) as usize),
            (_, Old::UINT_32 | Old::UINT_64) => Self::Unsigned,
            _ => Self::Plain,
        }
    }

    /// `unsigned` has the same bits as `value`.
    fn write_integer(self, value: i128, unsigned: u64, out: &mut String) -> fmt::Result {
        match self {
            Self::Unsigned => write!(out, "{unsigned}"),
            Self::Decimal(scale @ 1..) => {
                let digits = format!("{:01$}", value.unsigned_abs(), scale + 1);
                let (whole, fraction) = digits.split_at(digits.len() - scale);
                write!(out, "{}{whole}.{fraction}", if value < 0 { "-" } else { "" })
            }
            Self::Date(unit) => {
                write_date(value as f64 * unit, out);
                Ok(())
            }
            Self::Time(unit) => out.write_str(&format_time(value as f64 * unit)),
            _ => write!(out, "{value}"),
        }
    }

    fn write_bytes(self, bytes: &[u8], out: &mut String) -> fmt::Result {
        match (self, bytes) {
            // In two's complement, from the highest byte.
            (Self::Decimal(scale), &[first, ref rest @ ..]) => {
                let exact = rest.iter().try_fold(i128::from(first as i8), |value, &byte| {
                    Some(value.checked_mul(256)? + i128::from(byte))
                });
                let append = |value: f64, &byte: &u8| value * 256.0 + f64::from(byte);
                match exact {
                    Some(value) => self.write_integer(value, 0, out),
                    None => {
                        write!(out, "{}e-{scale}", rest.iter().fold((first as i8).into(), append))
                    }
                }
            }
            (Self::HalfFloat, &[low, high]) => write!(out, "{:?}", f16::from_le_bytes([low, high])),
            _ => match str::from_utf8(bytes) {
                Ok(text) => out.write_str(text),
                Err(_) => bytes.iter().try_for_each(|byte| write!(out, "{byte:02x}")),
            },
        }
    }
}

pub(super) fn cell_reader(reader: ColumnReader, column: &ColumnDescriptor) -> CellReader {
    use ColumnReader::*;
    let meaning = Meaning::of(column);
    match reader {
        BoolColumnReader(reader) => cells(reader, column, |value, out| write!(out, "{value}")),
        // The shortest digits that give the same float, so that a 32-bit 0.3 is 0.3.
        FloatColumnReader(reader) => cells(reader, column, |value, out| write!(out, "{value:?}")),
        DoubleColumnReader(reader) => cells(reader, column, |value, out| write!(out, "{value:?}")),
        Int32ColumnReader(reader) => cells(reader, column, move |&value, out| {
            meaning.write_integer(value.into(), value.cast_unsigned().into(), out)
        }),
        Int64ColumnReader(reader) => cells(reader, column, move |&value, out| {
            meaning.write_integer(value.into(), value.cast_unsigned(), out)
        }),
        Int96ColumnReader(reader) => cells(reader, column, |value, out| {
            Meaning::Date(1e-3).write_integer(value.to_millis().into(), 0, out)
        }),
        ByteArrayColumnReader(reader) => {
            cells(reader, column, move |value, out| meaning.write_bytes(value.data(), out))
        }
        FixedLenByteArrayColumnReader(reader) => {
            cells(reader, column, move |value, out| meaning.write_bytes(value.data(), out))
        }
    }
}

/// A null is an empty cell, and the items of a list are joined by semicolons.
fn cells<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    write: impl Fn(&T::T, &mut String) -> fmt::Result + 'static,
) -> CellReader {
    let present = column.max_def_level();
    let (mut definitions, mut repetitions, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let mut cell = String::new();
    Box::new(move |rows, out| {
        definitions.clear();
        repetitions.clear();
        values.clear();
        let (_, _, entries) = reader.read_records(
            rows,
            Some(&mut definitions),
            Some(&mut repetitions),
            &mut values,
        )?;
        let mut values = values.iter();
        for entry in 0..entries {
            let has_value = definitions.get(entry).is_none_or(|&level| level == present);
            if let Some(value) = has_value.then(|| values.next()).flatten() {
                write(value, &mut cell).expect("writing to a string cannot fail");
            }
            if cell.len() > MOST_ROW_BYTES {
                let cause = format!("a cell is past the limit of {} MB", MOST_ROW_BYTES >> 20);
                return Err(ParquetError::General(cause));
            }
            if repetitions.get(entry + 1).is_some_and(|&level| level > 0) {
                cell.push(';');
            } else {
                out.push(&cell);
                cell.clear();
            }
        }
        let short = || ParquetError::General("a column has too few rows".into());
        (out.len() == rows).then_some(()).ok_or_else(short)
    })
}
