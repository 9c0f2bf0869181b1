//! Little-endian values to bytes, and back with every length checked.

use alloc::string::String;
use alloc::vec::Vec;

use super::error::Error;

/// A value that takes as many bytes in a pack as in memory.
pub(crate) trait Stored: Copy {
    fn put(self, out: &mut Vec<u8>);
    /// `bytes` has exactly the value's size.
    fn get(bytes: &[u8]) -> Self;
}

macro_rules! stored_numbers {
    ($($number:ty),*) => {$(
        impl Stored for $number {
            fn put(self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn get(bytes: &[u8]) -> Self {
                Self::from_le_bytes(core::array::from_fn(|index| bytes[index]))
            }
        }
    )*};
}

stored_numbers!(u8, i16, u16, u32, u64, f32, f64);

impl<T: Stored, const N: usize> Stored for [T; N] {
    fn put(self, out: &mut Vec<u8>) {
        put_all(&self, out);
    }

    #[inline]
    fn get(bytes: &[u8]) -> Self {
        core::array::from_fn(|index| T::get(&bytes[index * size_of::<T>()..][..size_of::<T>()]))
    }
}

pub(crate) fn put_all<T: Stored>(values: &[T], out: &mut Vec<u8>) {
    values.iter().for_each(|value| value.put(out));
}

/// `Pack` has checked that the length fits.
pub(crate) fn put_text(text: &str, out: &mut Vec<u8>) {
    (text.len() as u32).put(out);
    out.extend_from_slice(text.as_bytes());
}

pub(crate) struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn damaged(&self, part: &'static str) -> Error {
        Error::Damaged { part, offset: self.offset }
    }

    pub fn one<T: Stored>(&mut self) -> Result<T, Error> {
        self.take(1, size_of::<T>()).map(T::get)
    }

    pub fn count(&mut self) -> Result<usize, Error> {
        Ok(self.one::<u32>()? as usize)
    }

    /// Allocates only once the bytes are known to be there.
    pub fn many<T: Stored>(&mut self, count: usize) -> Result<Vec<T>, Error> {
        Ok(self.take(count, size_of::<T>())?.chunks_exact(size_of::<T>()).map(T::get).collect())
    }

    pub fn flag(&mut self) -> Result<bool, Error> {
        let byte = self.one::<u8>()?;
        if byte <= 1 { Ok(byte == 1) } else { Err(self.damaged("a flag")) }
    }

    pub fn text(&mut self) -> Result<String, Error> {
        let length = self.count()?;
        str::from_utf8(self.take(length, 1)?).map(String::from).map_err(|_| self.damaged("a name"))
    }

    fn take(&mut self, count: usize, size: usize) -> Result<&'a [u8], Error> {
        let taken =
            count.checked_mul(size).and_then(|length| self.bytes[self.offset..].get(..length));
        let taken = taken.ok_or_else(|| self.damaged("a count"))?;
        self.offset += taken.len();
        Ok(taken)
    }
}
