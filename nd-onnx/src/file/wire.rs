//! Protobuf's wire format, read field by field, so that weights can stay in the file.

use nd_core::{Code, Error, Limit, Result};
use nd_io::{Blob, Reader};

/// The fields of one message, of which one is current.
pub(super) struct Fields<'r> {
    reader: &'r mut Reader<'static>,
    end: u64,
    depth: u64,
    current: Payload,
}

#[derive(Clone, Copy)]
enum Payload {
    Varint(u64),
    Fixed32([u8; 4]),
    Fixed64([u8; 8]),
    /// A text, a message or packed numbers, which are read only on request.
    Bytes {
        end: u64,
    },
}

impl<'r> Fields<'r> {
    /// The message that a whole file is.
    pub fn of_file(reader: &'r mut Reader<'static>) -> Self {
        let end = reader.remaining().unwrap_or(0);
        Self { reader, end, depth: 0, current: Payload::Varint(0) }
    }

    /// Moves to the next field, and gives its number.
    pub fn next(&mut self) -> Result<Option<u64>> {
        self.reader.skip(self.unread(), "a field")?;
        if self.reader.offset() == self.end {
            return Ok(None);
        }

        let key = self.varint()?;
        self.current = match key & 7 {
            _ if key >> 3 == 0 => return Err(self.fault("no field has the number 0")),
            0 => Payload::Varint(self.varint()?),
            1 => Payload::Fixed64(self.reader.array("a number")?),
            2 => {
                let len = self.varint()?;
                self.reader.require(len, "a field")?;
                Payload::Bytes { end: self.reader.offset() + len }
            }
            5 => Payload::Fixed32(self.reader.array("a number")?),
            wire_type => return Err(self.fault(format!("ONNX has no wire type {wire_type}"))),
        };
        if self.reader.offset() + self.unread() > self.end {
            return Err(self.fault("a field reaches beyond the message that holds it"));
        }
        Ok(Some(key >> 3))
    }

    pub fn int(&self) -> Result<i64> {
        let Payload::Varint(bits) = self.current else { return Err(self.wrong("an integer")) };
        Ok(bits as i64)
    }

    pub fn float(&self) -> Result<f32> {
        let Payload::Fixed32(bytes) = self.current else { return Err(self.wrong("a float")) };
        Ok(f32::from_le_bytes(bytes))
    }

    /// A name, which has to be UTF-8.
    pub fn text(&mut self) -> Result<String> {
        String::from_utf8(self.held_bytes()?)
            .map_err(|_| self.reader.error(Code::Encoding, "a name is not UTF-8"))
    }

    /// A text that ONNX declares as bytes.
    pub fn any_text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.held_bytes()?).into_owned())
    }

    /// Adds the integers of a repeated field, packed or not.
    pub fn add_ints(&mut self, ints: &mut Vec<i64>) -> Result<()> {
        let Payload::Bytes { end } = self.current else {
            ints.push(self.int()?);
            return Ok(());
        };
        while self.reader.offset() < end {
            ints.push(self.varint()? as i64);
        }
        if self.reader.offset() > end {
            return Err(self.fault("an integer reaches beyond its list"));
        }
        Ok(())
    }

    /// Adds the bytes of a repeated field of floats or doubles, packed or not.
    pub fn add_fixed(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        match self.current {
            Payload::Fixed32(number) => bytes.extend(number),
            Payload::Fixed64(number) => bytes.extend(number),
            _ => bytes.extend(self.held_bytes()?),
        }
        Ok(())
    }

    pub fn is_bytes(&self) -> bool {
        matches!(self.current, Payload::Bytes { .. })
    }

    /// The field's bytes, where they lie.
    pub fn blob(&mut self) -> Result<Blob<'static>> {
        let len = self.bytes_len()?;
        self.reader.split_off(len, "the values")
    }

    pub fn message(&mut self) -> Result<Fields<'_>> {
        let end = self.reader.offset() + self.bytes_len()?;
        let depth = self.depth + 1;
        self.check(Limit::Depth, depth, "the nesting of the graph")?;
        Ok(Fields { reader: self.reader, end, depth, current: Payload::Varint(0) })
    }

    pub fn check(&self, limit: Limit, amount: u64, what: &str) -> Result<()> {
        let outcome = self.reader.cx().limits().check(limit, amount, what);
        outcome.map_err(|error| error.at(&self.reader.here()))
    }

    pub fn fault(&self, message: impl Into<String>) -> Error {
        self.error(Code::Structure, message)
    }

    pub fn error(&self, code: Code, message: impl Into<String>) -> Error {
        self.reader.error(code, message)
    }

    fn wrong(&self, expected: &str) -> Error {
        self.fault(format!("expected {expected}, but the field has another type"))
    }

    fn held_bytes(&mut self) -> Result<Vec<u8>> {
        let len = self.bytes_len()?;
        self.check(Limit::Text, len, "the length of a field")?;
        self.reader.bytes(len, "a field")
    }

    fn bytes_len(&self) -> Result<u64> {
        if self.is_bytes() { Ok(self.unread()) } else { Err(self.wrong("a text or a message")) }
    }

    fn unread(&self) -> u64 {
        match self.current {
            Payload::Bytes { end } => end.saturating_sub(self.reader.offset()),
            _ => 0,
        }
    }

    fn varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.reader.u8("an integer")?;
            value |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(self.fault("an integer is longer than ten bytes"))
    }
}
