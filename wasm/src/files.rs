//! The browser's files as Rust's readers and writers.

use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

use interloci::report::ReportFile;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsValue;
use web_sys::{Blob, BlobPropertyBag, File, FileReaderSync};

/// Reads a file in slices, so that it is never in memory twice. Works only in a worker.
pub struct BlobReader {
    file: File,
    position: u64,
}

impl BlobReader {
    pub fn open<'a>(
        mut files: impl Iterator<Item = &'a File>,
        name: &str,
    ) -> io::Result<BufReader<Self>> {
        let file = files
            .find(|file| file.name() == name)
            .ok_or_else(|| io::Error::other("it is not among the files that were given"))?;
        Ok(BufReader::with_capacity(1 << 20, Self { file: file.clone(), position: 0 }))
    }
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position as f64;
        let read = || {
            let slice = self.file.slice_with_f64_and_f64(start, start + buffer.len() as f64)?;
            FileReaderSync::new()?.read_as_array_buffer(&slice)
        };
        let bytes = read()
            .map_err(|_| io::Error::other("it was changed or removed after it was chosen"))?;
        let bytes = Uint8Array::new(&bytes);
        let count = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..count]);
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => (self.file.size() as u64).checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// Gathers what is written outside the module's memory.
#[derive(Default)]
pub struct BlobWriter(Array);

impl BlobWriter {
    pub fn finish(self, file: ReportFile) -> Result<Blob, JsValue> {
        let properties = BlobPropertyBag::new();
        properties.set_type(match file.suffix() {
            "json" => "application/json",
            suffix if suffix.ends_with("tsv") => "text/tab-separated-values",
            _ => "application/octet-stream",
        });
        Blob::new_with_u8_array_sequence_and_options(&self.0, &properties)
    }
}

impl Write for BlobWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.push(&Uint8Array::from(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
