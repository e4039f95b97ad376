//! Reads a CSV file so that it can be written again with only a few cells changed.

use std::io::{self, Read, Write};
use std::path::Path;

use csv::{ByteRecord, ReaderBuilder, Terminator, WriterBuilder};
use judge_base::error::Result;
use judge_base::text;

use crate::error::{LoadCause, LoadError};

const BOM: &[u8] = "\u{feff}".as_bytes();
const MAX_BYTES: u64 = 64 << 20;

/// The cells of a CSV file, as bytes, so that any encoding that Excel saved survives. Row 0 has the
/// titles.
pub struct Sheet {
    records: Vec<Vec<Vec<u8>>>,
    delimiter: u8,
    has_bom: bool,
    has_crlf: bool,
}

impl Sheet {
    /// Reads a file whose cells are parted by commas, semicolons or tabs.
    pub fn read(path: &Path) -> Result<Self> {
        let unreadable = |error| LoadError::new(LoadCause::Unreadable, path, error);
        let mut bytes = Vec::new();
        let file = fs_err::File::open(path).map_err(unreadable)?;
        file.take(MAX_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(unreadable)?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(
                LoadError::about(LoadCause::TooLarge, path, "is larger than 64 MiB").into(),
            );
        }
        let encoding = text::byte_order_mark(&bytes);
        if encoding == Some("UTF-16") {
            let raw = std::mem::take(&mut bytes);
            text::cleaned(&raw[..]).read_to_end(&mut bytes)?;
        }
        let content = bytes.strip_prefix(BOM).unwrap_or(&bytes);
        let records = |delimiter| {
            let mut builder = ReaderBuilder::new();
            builder
                .has_headers(false)
                .flexible(true)
                .delimiter(delimiter);
            builder.from_reader(content).into_byte_records()
        };
        let titles = |delimiter: &u8| records(*delimiter).flatten().next().map(|it| it.len());
        let delimiter = b"\t;,".iter().copied().max_by_key(titles).unwrap_or(b',');
        let cells = |record: ByteRecord| record.iter().map(<[u8]>::to_vec).collect();
        let records = records(delimiter).map(|record| record.map(cells));
        let first_line = content.split(|&byte| byte == b'\n').next();
        Ok(Self {
            records: records
                .collect::<Result<_, _>>()
                .map_err(|error| LoadError::in_file(LoadCause::Syntax, path, error))?,
            delimiter,
            has_bom: encoding.is_some(),
            has_crlf: first_line.is_some_and(|line| line.ends_with(b"\r")),
        })
    }

    /// Returns the indexes of the rows below the titles.
    pub fn rows(&self) -> std::ops::Range<usize> {
        1..self.records.len()
    }

    /// Returns the indexes of the columns that have a title.
    pub fn columns(&self) -> std::ops::Range<usize> {
        0..self.records.first().map_or(0, Vec::len)
    }

    /// Returns the first column with this title, in any letter case.
    pub fn column(&self, title: &str) -> Option<usize> {
        self.columns()
            .find(|&column| self.cell(0, column).eq_ignore_ascii_case(title))
    }

    /// Returns a cell as text, without the white space around it. One that is absent is empty.
    pub fn cell(&self, row: usize, column: usize) -> String {
        let cell = self.records.get(row).and_then(|cells| cells.get(column));
        String::from_utf8_lossy(cell.map_or(&[][..], |cell| cell))
            .trim()
            .to_owned()
    }

    /// Changes a cell of a row that exists.
    pub fn set(&mut self, row: usize, column: usize, text: &str) {
        let cells = &mut self.records[row];
        cells.resize(cells.len().max(column + 1), Vec::new());
        cells[column] = text.into();
    }

    /// Writes the sheet with the delimiter, the line ends and the byte-order mark that it had.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(if self.has_bom { BOM } else { b"" })?;
        let terminator = if self.has_crlf {
            Terminator::CRLF
        } else {
            Terminator::Any(b'\n')
        };
        let mut builder = WriterBuilder::new();
        builder
            .flexible(true)
            .delimiter(self.delimiter)
            .terminator(terminator);
        let mut writer = builder.from_writer(out);
        for record in &self.records {
            writer.write_record(record)?;
        }
        writer.flush()
    }
}
