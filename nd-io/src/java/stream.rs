//! The grammar of Java's object streams. Nothing that a stream names is loaded or run.

use std::collections::HashMap;
use std::rc::Rc;

use byteorder::BE;
use nd_core::{Code, Error, Limit, Result};
use simd_cesu8::mutf8;

use super::graph::{Class, Graph, Node, Object, Value};
use super::{encode_utf, read_utf};
use crate::Reader;

/// How every stream starts.
pub const MAGIC: &[u8] = b"\xAC\xED\x00\x05";

const WHAT: &str = "a Java object";
const FIRST_HANDLE: u32 = 0x7E_0000;

mod tag {
    pub const NULL: u8 = 0x70;
    pub const REFERENCE: u8 = 0x71;
    pub const CLASS_DESCRIPTION: u8 = 0x72;
    pub const OBJECT: u8 = 0x73;
    pub const STRING: u8 = 0x74;
    pub const ARRAY: u8 = 0x75;
    pub const CLASS: u8 = 0x76;
    pub const BLOCK: u8 = 0x77;
    pub const END_BLOCK: u8 = 0x78;
    pub const RESET: u8 = 0x79;
    pub const LONG_BLOCK: u8 = 0x7A;
    pub const EXCEPTION: u8 = 0x7B;
    pub const LONG_STRING: u8 = 0x7C;
    pub const PROXY_DESCRIPTION: u8 = 0x7D;
    pub const ENUM: u8 = 0x7E;
}

mod flag {
    pub const WRITE_METHOD: u8 = 0x01;
    pub const SERIALIZABLE: u8 = 0x02;
    pub const EXTERNALIZABLE: u8 = 0x04;
    pub const BLOCK_DATA: u8 = 0x08;
}

impl Graph {
    /// Reads a stream's header and its first object, and no byte after that.
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let start = reader.here();
        if reader.array::<4>("a Java object stream")? != MAGIC {
            return Err(Error::new(Code::UnknownFormat, "expected a Java object stream").at(&start));
        }
        // Java allows it only between objects, and there is nothing to forget yet.
        while reader.peek(1)? == [tag::RESET] {
            reader.skip(1, WHAT)?;
        }
        let mut parser = Parser { reader, nodes: Vec::new(), depth: 0 };
        let root = parser.value()?;
        Ok(Self { nodes: parser.nodes, root })
    }
}

struct Parser<'r, 'a> {
    reader: &'r mut Reader<'a>,
    nodes: Vec<Node>,
    depth: u64,
}

impl Parser<'_, '_> {
    fn value(&mut self) -> Result<Value> {
        let start = self.reader.offset();
        self.depth += 1;
        let value = self.check_depth(self.depth).and_then(|()| self.tagged_value());
        self.depth -= 1;
        value.map_err(|error| error.at(&self.reader.origin().at_offset(start)))
    }

    fn check_depth(&self, depth: u64) -> Result<()> {
        self.reader.cx().limits().check(Limit::Depth, depth, "the nesting of Java objects")
    }

    fn tagged_value(&mut self) -> Result<Value> {
        match self.reader.u8(WHAT)? {
            tag::NULL => Ok(Value::Null),
            tag::REFERENCE => {
                let handle = self.reader.u32::<BE>(WHAT)?;
                let index = handle
                    .checked_sub(FIRST_HANDLE)
                    .map(|index| index as usize)
                    .filter(|&index| index < self.nodes.len());
                index
                    .map(Value::Node)
                    .ok_or_else(|| malformed(format!("the handle {handle:#x} refers to nothing")))
            }
            tag::STRING => self.node(|parser| {
                parser.reader.u16::<BE>(WHAT).and_then(|len| parser.text(len.into()))
            }),
            tag::LONG_STRING => {
                self.node(|parser| parser.reader.u64::<BE>(WHAT).and_then(|len| parser.text(len)))
            }
            tag::CLASS_DESCRIPTION => self.node(Self::class_description),
            tag::PROXY_DESCRIPTION => self.node(Self::proxy_description),
            tag::CLASS => self.instance(|_, class| Ok(Node::Class(class))),
            tag::OBJECT => self.instance(Self::object),
            tag::ARRAY => self.instance(|parser, class| parser.array(&class)),
            tag::ENUM => self.instance(|parser, _| parser.enum_constant()),
            tag::EXCEPTION => Err(malformed("Java failed here while it was writing the stream")),
            other => {
                Err(malformed(format!("expected a Java object, but found the byte {other:#04x}")))
            }
        }
    }

    /// A node gets its handle before its contents are read, since they may refer back to it.
    fn node(&mut self, read: impl FnOnce(&mut Self) -> Result<Node>) -> Result<Value> {
        let index = self.nodes.len();
        self.nodes.push(Node::Pending);
        self.nodes[index] = read(self)?;
        Ok(Value::Node(index))
    }

    fn instance(
        &mut self,
        read: impl FnOnce(&mut Self, Rc<Class>) -> Result<Node>,
    ) -> Result<Value> {
        let class = self.class()?.ok_or_else(|| malformed("an object has no class"))?;
        self.node(|parser| read(parser, class))
    }

    fn class(&mut self) -> Result<Option<Rc<Class>>> {
        match self.value()? {
            Value::Null => Ok(None),
            Value::Node(index) if let Node::Class(class) = &self.nodes[index] => {
                Ok(Some(class.clone()))
            }
            _ => Err(malformed("expected the description of a class")),
        }
    }

    /// Java's strings may hold half of a surrogate pair, which becomes U+FFFD here.
    fn text(&mut self, len: u64) -> Result<Node> {
        Ok(Node::Text(mutf8::decode_lossy(&self.reader.bytes(len, "a Java string")?).into_owned()))
    }

    fn enum_constant(&mut self) -> Result<Node> {
        /// Longer than any real constant's name; a reference could otherwise copy a huge string many times.
        const MAX_NAME: usize = 256;
        match self.value()? {
            Value::Node(index) if let Node::Text(name) = &self.nodes[index] => {
                Ok(Node::Text(name.chars().take(MAX_NAME).collect()))
            }
            _ => Err(malformed("an enum constant has no name")),
        }
    }

    fn class_description(&mut self) -> Result<Node> {
        let name = read_utf(self.reader, "the name of a class")?;
        let [_serial_version @ .., flags] = self.reader.array::<9>(WHAT)?;
        let mut fields = Vec::new();
        for _ in 0..self.reader.u16::<BE>(WHAT)? {
            let code = self.reader.u8(WHAT)?;
            fields.push((code, read_utf(self.reader, "the name of a field")?.into()));
            if matches!(code, b'L' | b'[') {
                self.value()?;
            }
        }
        self.finish_class(name, flags, fields)
    }

    fn proxy_description(&mut self) -> Result<Node> {
        let count = self.reader.u32::<BE>(WHAT)?;
        let interfaces = (0..count)
            .map(|_| read_utf(self.reader, "the name of an interface"))
            .collect::<Result<Vec<_>>>()?;
        self.finish_class(
            format!("a proxy for {}", interfaces.join(" and ")),
            flag::SERIALIZABLE,
            Vec::new(),
        )
    }

    fn finish_class(
        &mut self,
        name: String,
        flags: u8,
        fields: Vec<(u8, Rc<str>)>,
    ) -> Result<Node> {
        self.annotation(&mut Vec::new(), &mut Vec::new())?;
        let parent = self.class()?;
        let ancestors = parent.as_ref().map_or(0, |parent| parent.ancestors + 1);
        self.check_depth(ancestors)?;
        Ok(Node::Class(Rc::new(Class { name, flags, fields, parent, ancestors })))
    }

    fn object(&mut self, class: Rc<Class>) -> Result<Node> {
        let chain: Vec<_> =
            std::iter::successors(Some(class.clone()), |class| class.parent.clone()).collect();
        let mut object =
            Object { class, fields: Vec::new(), extras: Vec::new(), block: Vec::new() };
        if object.class.flags & flag::EXTERNALIZABLE != 0 {
            if object.class.flags & flag::BLOCK_DATA == 0 {
                return Err(Error::new(
                    Code::Unsupported,
                    format!("only {} itself knows where its data ends", object.class.name),
                ));
            }
            self.annotation(&mut object.extras, &mut object.block)?;
            return Ok(Node::Object(object));
        }
        for class in chain.iter().rev() {
            for (code, name) in &class.fields {
                object.fields.push((name.clone(), self.field(*code)?));
            }
            if class.flags & flag::WRITE_METHOD != 0 {
                self.annotation(&mut object.extras, &mut object.block)?;
            }
        }
        Ok(Node::Object(object))
    }

    fn field(&mut self, code: u8) -> Result<Value> {
        let reader = &mut *self.reader;
        Ok(match code {
            b'L' | b'[' => self.value()?,
            b'Z' | b'B' => Value::Integer(reader.u8(WHAT)?.cast_signed().into()),
            b'C' => Value::Integer(reader.u16::<BE>(WHAT)?.into()),
            b'S' => Value::Integer(reader.u16::<BE>(WHAT)?.cast_signed().into()),
            b'I' => Value::Integer(reader.i32::<BE>(WHAT)?.into()),
            b'J' => Value::Integer(reader.i64::<BE>(WHAT)?),
            b'F' => Value::Float(f32::from_bits(reader.u32::<BE>(WHAT)?).into()),
            b'D' => Value::Float(reader.f64::<BE>(WHAT)?),
            other => {
                return Err(malformed(format!("a field has the unknown type code {other:#04x}")));
            }
        })
    }

    fn array(&mut self, class: &Class) -> Result<Node> {
        let count = self.reader.u32::<BE>(WHAT)?;
        let (code, size) = match class.name.as_bytes() {
            [b'[', b'L' | b'[', ..] => {
                return (0..count)
                    .map(|_| self.value())
                    .collect::<Result<_>>()
                    .map(Node::References);
            }
            [b'[', code @ (b'Z' | b'B')] => (*code, 1),
            [b'[', code @ (b'C' | b'S')] => (*code, 2),
            [b'[', code @ (b'I' | b'F')] => (*code, 4),
            [b'[', code @ (b'J' | b'D')] => (*code, 8),
            _ => return Err(malformed(format!("{} is not the class of an array", class.name))),
        };
        Ok(Node::Primitives(code, self.reader.bytes(u64::from(count) * size, "a Java array")?))
    }

    /// Reads what a class wrote by itself: blocks of bytes and objects, up to an end mark.
    fn annotation(&mut self, objects: &mut Vec<Value>, block: &mut Vec<u8>) -> Result<()> {
        loop {
            let len = match *self.reader.peek(1)? {
                [tag::END_BLOCK] => return self.reader.skip(1, WHAT),
                [tag::BLOCK] => self.reader.array::<2>(WHAT).map(|[_, len]| len.into())?,
                [tag::LONG_BLOCK] => {
                    self.reader.array::<5>(WHAT).map(|[_, len @ ..]| u32::from_be_bytes(len))?
                }
                _ => {
                    objects.push(self.value()?);
                    continue;
                }
            };
            let bytes = self.reader.bytes(len.into(), "a block of data")?;
            nd_core::internal::reserve(block, bytes.len())?;
            block.extend(bytes);
        }
    }
}

fn malformed(message: impl Into<String>) -> Error {
    Error::new(Code::Structure, message)
}

/// The stream that Java writes for an `ArrayList` of string constants.
pub fn encode_string_list(strings: &[String]) -> Result<Vec<u8>> {
    const SERIAL_VERSION: u64 = 0x7881_D21D_99C7_619D;
    let size = (strings.len() as u32).to_be_bytes();
    let mut stream = [
        MAGIC,
        &[tag::OBJECT, tag::CLASS_DESCRIPTION],
        &encode_utf("java.util.ArrayList")?,
        &SERIAL_VERSION.to_be_bytes(),
        &[flag::WRITE_METHOD | flag::SERIALIZABLE, 0, 1, b'I'],
        &encode_utf("size")?,
        &[tag::END_BLOCK, tag::NULL],
        &size,
        &[tag::BLOCK, 4],
        &size,
    ]
    .concat();
    let mut handles = HashMap::new();
    for string in strings {
        // The class and the list have the first two handles.
        let next = FIRST_HANDLE + 2 + handles.len() as u32;
        match *handles.entry(string).or_insert(next) {
            handle if handle == next => {
                stream.extend([&[tag::STRING], &*encode_utf(string)?].concat())
            }
            handle => stream.extend([&[tag::REFERENCE][..], &handle.to_be_bytes()].concat()),
        }
    }
    stream.push(tag::END_BLOCK);
    Ok(stream)
}
