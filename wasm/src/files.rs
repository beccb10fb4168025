//! The host's files as Rust's readers and writers.

use std::io::{self, Read, Seek, SeekFrom, Write};

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const STORE: &str = "export interface Store {
    size(name: string): number | undefined;
    /** It may give fewer bytes. */
    read(name: string, start: number, end: number): Uint8Array;
    write(suffix: string, bytes: Uint8Array): void;
}";

#[wasm_bindgen]
extern "C" {
    /// The files that were given, and the place for those that are written.
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "Store")]
    pub type Store;

    #[wasm_bindgen(method)]
    fn size(this: &Store, name: &str) -> Option<f64>;

    #[wasm_bindgen(method, catch)]
    fn read(this: &Store, name: &str, start: f64, end: f64) -> Result<Uint8Array, JsValue>;

    #[wasm_bindgen(method)]
    fn write(this: &Store, suffix: &str, bytes: &[u8]);
}

/// Reads a file in slices, so that it is never in memory twice.
pub struct Reader {
    store: Store,
    name: String,
    size: u64,
    position: u64,
}

impl Reader {
    pub fn open(store: &Store, name: &str) -> io::Result<Self> {
        let absent = || io::Error::other("it is not among the files that were given");
        let size = store.size(name).ok_or_else(absent)? as u64;
        Ok(Self { store: store.clone(), name: name.to_owned(), size, position: 0 })
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.size {
            return Ok(0);
        }
        let start = self.position as f64;
        let bytes = self
            .store
            .read(&self.name, start, start + buffer.len() as f64)
            .map_err(|_| io::Error::other("it was changed or removed after it was chosen"))?;
        let count = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..count]);
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// Hands what is written to the host, outside the module's memory.
pub struct Writer<'a>(pub &'a Store, pub &'a str);

impl Write for Writer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(self.1, bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
