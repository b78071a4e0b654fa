//! The grammar of Java's object streams. Nothing that a stream names is loaded or run.

use std::iter;
use std::rc::Rc;

use byteorder::BE;
use nd_core::internal::reserve;
use nd_core::{Code, Error, Limit, Result};
use simd_cesu8::mutf8;

use super::graph::{Class, Field, Graph, Node, Object, Value};
use super::guesses::{Guesses, Placement};
use super::protocol::{FIRST_HANDLE, MAGIC, flag, tag};
use super::utf::read_utf;
use crate::Reader;

const WHAT: &str = "a Java object";

/// The classes whose `writeObject` adds keys and values in turn.
const MAPS: [&str; 7] = [
    "java.util.HashMap",
    "java.util.Hashtable",
    "java.util.TreeMap",
    "java.util.EnumMap",
    "java.util.IdentityHashMap",
    "java.util.concurrent.ConcurrentHashMap",
    "java.util.concurrent.ConcurrentSkipListMap",
];

pub(super) struct Parser<'r, 'a> {
    reader: &'r mut Reader<'a>,
    guesses: &'r mut Guesses,
    nodes: Vec<Node>,
    leads_to_cycle: Vec<bool>,
    /// The node that has the first handle. A reset starts the handles anew.
    first_node: usize,
    depth: u64,
}

impl<'r, 'a> Parser<'r, 'a> {
    pub fn after_header(reader: &'r mut Reader<'a>, guesses: &'r mut Guesses) -> Result<Self> {
        let start = reader.here();
        if reader.array::<4>("a Java object stream")? != MAGIC {
            return Err(Error::new(Code::UnknownFormat, "expected a Java object stream").at(&start));
        }
        Ok(Self {
            reader,
            guesses,
            nodes: Vec::new(),
            leads_to_cycle: Vec::new(),
            first_node: 0,
            depth: 0,
        })
    }

    pub fn all_contents(mut self) -> Result<Graph> {
        let mut top = Object::default();
        self.top_level_content(&mut top)?;
        loop {
            let next = self.reader.peek(MAGIC.len())?;
            if next == MAGIC {
                // A program that appends to a file starts a new stream in it.
                self.reader.skip(MAGIC.len() as u64, WHAT)?;
                self.first_node = self.nodes.len();
            } else if next.first().is_some_and(|&byte| tag::is_tag(byte)) {
                self.top_level_content(&mut top)?;
            } else {
                return Ok(self.into_graph(top));
            }
        }
    }

    pub fn into_graph(mut self, top: Object) -> Graph {
        let index = self.nodes.len();
        self.nodes.push(Node::Object(Box::new(top)));
        self.leads_to_cycle.push(false);
        Graph { nodes: self.nodes, leads_to_cycle: self.leads_to_cycle, top: Value::Node(index) }
    }

    /// Java allows a reset only between the stream's own objects.
    pub fn top_level_content(&mut self, top: &mut Object) -> Result<()> {
        if self.next_byte()? != Some(tag::RESET) {
            return self.content(top);
        }
        self.first_node = self.nodes.len();
        self.reader.skip(1, WHAT)
    }

    /// Adds one block of bytes, or one object, to what `owner` wrote.
    fn content(&mut self, owner: &mut Object) -> Result<()> {
        let len = match self.next_byte()? {
            Some(tag::BLOCK) => {
                let [_, len] = self.reader.array(WHAT)?;
                u32::from(len)
            }
            Some(tag::LONG_BLOCK) => {
                let [_, len @ ..] = self.reader.array::<5>(WHAT)?;
                u32::from_be_bytes(len)
            }
            _ => {
                owner.extras.push(self.value()?);
                return Ok(());
            }
        };

        let bytes = self.reader.bytes(len.into(), "a block of data")?;
        reserve(&mut owner.block, bytes.len())?;
        owner.block.extend(bytes);
        Ok(())
    }

    /// Reads what a class wrote by itself, up to its end mark.
    fn annotation(&mut self, owner: &mut Object) -> Result<()> {
        while self.next_byte()? != Some(tag::END_BLOCK) {
            self.content(owner)?;
        }
        self.reader.skip(1, WHAT)
    }

    fn next_byte(&mut self) -> Result<Option<u8>> {
        Ok(self.reader.peek(1)?.first().copied())
    }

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
            tag::REFERENCE => self.reference(),
            tag::STRING => {
                let len = self.reader.u16::<BE>(WHAT)?;
                self.node(|parser| parser.text(len.into()))
            }
            tag::LONG_STRING => {
                let len = self.reader.u64::<BE>(WHAT)?;
                self.node(|parser| parser.text(len))
            }
            tag::CLASS_DESCRIPTION => self.node(Self::class_description),
            tag::PROXY_DESCRIPTION => self.node(Self::proxy_description),
            tag::CLASS => self.instance(|_, class| Ok(Node::Class(class))),
            tag::OBJECT => self.instance(Self::object),
            tag::ARRAY => self.instance(|parser, class| parser.array(&class)),
            tag::ENUM => self.instance(|parser, _| parser.enum_constant()),
            tag::EXCEPTION => Err(malformed("Java failed here while it was writing the stream")),
            byte => {
                Err(malformed(format!("expected a Java object, but found the byte {byte:#04x}")))
            }
        }
    }

    fn reference(&mut self) -> Result<Value> {
        let handle = self.reader.u32::<BE>(WHAT)?;
        let index = handle.checked_sub(FIRST_HANDLE).map(|nth| self.first_node + nth as usize);
        match index {
            Some(index) if index < self.nodes.len() => Ok(Value::Node(index)),
            _ => Err(malformed(format!("the handle {handle:#x} refers to nothing"))),
        }
    }

    /// A node gets its handle before its contents are read, since they may refer back to it.
    fn node(&mut self, read: impl FnOnce(&mut Self) -> Result<Node>) -> Result<Value> {
        let index = self.nodes.len();
        self.nodes.push(Node::Pending);
        // Whatever refers to a node that is still being read closes a cycle.
        self.leads_to_cycle.push(true);

        let node = read(self)?;
        let leads_to_cycle =
            |child| matches!(child, Value::Node(child) if self.leads_to_cycle[child]);
        self.leads_to_cycle[index] = node.children().into_iter().any(leads_to_cycle);
        self.nodes[index] = node;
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
        self.reader.require(len, "a Java string")?;
        self.reader.cx().limits().check(Limit::Text, len, "the size of a Java string")?;
        let bytes = self.reader.bytes(len, "a Java string")?;
        Ok(Node::Text(mutf8::decode_lossy(&bytes).into_owned()))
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
            let field = Field { code, name: read_utf(self.reader, "the name of a field")?.into() };
            if !field.is_primitive() {
                let _type_name = self.value()?;
            }
            fields.push(field);
        }
        self.finish_class(name, flags, fields)
    }

    fn proxy_description(&mut self) -> Result<Node> {
        let mut interfaces = Vec::new();
        for _ in 0..self.reader.u32::<BE>(WHAT)? {
            interfaces.push(read_utf(self.reader, "the name of an interface")?);
        }
        let name = format!("a proxy for {}", interfaces.join(" and "));
        self.finish_class(name, flag::SERIALIZABLE, Vec::new())
    }

    fn finish_class(&mut self, name: String, flags: u8, fields: Vec<Field>) -> Result<Node> {
        self.annotation(&mut Object::default())?;
        let parent = self.class()?;
        let ancestors = parent.as_ref().map_or(0, |parent| parent.ancestors + 1);
        self.check_depth(ancestors)?;
        Ok(Node::Class(Rc::new(Class { name, flags, fields, parent, ancestors })))
    }

    fn object(&mut self, class: Rc<Class>) -> Result<Node> {
        let mut object = Box::new(Object::default());
        if class.flags & flag::EXTERNALIZABLE == 0 {
            let chain: Vec<_> =
                iter::successors(Some(&*class), |class| class.parent.as_deref()).collect();
            for ancestor in chain.into_iter().rev() {
                self.class_data(ancestor, &mut object)?;
            }
        } else if class.flags & flag::BLOCK_DATA != 0 {
            self.annotation(&mut object)?;
        } else {
            let message = format!("only {} itself knows where its data ends", class.name);
            return Err(Error::new(Code::Unsupported, message));
        }

        object.class = Some(class);
        Ok(Node::Object(object))
    }

    /// Reads the part of an object that one class in its chain wrote.
    fn class_data(&mut self, class: &Class, object: &mut Object) -> Result<()> {
        if class.flags & flag::WRITE_METHOD == 0 {
            return self.fields(class, object);
        }

        let first_extra = object.extras.len();
        match class.fields.first() {
            Some(first) if first.is_primitive() => self.primitive_fields(class, first, object)?,
            _ => self.object_fields(class, object)?,
        }
        self.annotation(object)?;

        if is_map(class, object) {
            object.entries = object.extras.split_off(first_extra);
        }
        Ok(())
    }

    /// Reads up to the end of the fields of a `writeObject`, which may come late or not at all.
    fn primitive_fields(
        &mut self,
        class: &Class,
        first: &Field,
        object: &mut Object,
    ) -> Result<()> {
        let is_at_tag = self.next_byte()?.is_some_and(tag::is_tag);
        // No boolean looks like a tag.
        let is_in_doubt = is_at_tag && first.code != b'Z';
        if is_in_doubt && self.guesses.placement(&class.name) == Placement::First {
            return self.fields(class, object);
        }

        loop {
            match self.next_byte()? {
                Some(tag::END_BLOCK) => return Ok(()),
                Some(byte) if tag::is_tag(byte) => self.content(object)?,
                _ => return self.fields(class, object),
            }
        }
    }

    /// Fields that are all objects look like any that a `writeObject` adds. They are taken for the
    /// fields if they come first and are enough.
    fn object_fields(&mut self, class: &Class, object: &mut Object) -> Result<()> {
        let mut values = Vec::new();
        while values.len() < class.fields.len() {
            if let Some(tag::BLOCK | tag::LONG_BLOCK | tag::END_BLOCK) = self.next_byte()? {
                object.extras.extend(values);
                return Ok(());
            }
            values.push(self.value()?);
        }

        let names = class.fields.iter().map(|field| field.name.clone());
        object.fields.extend(names.zip(values));
        Ok(())
    }

    fn fields(&mut self, class: &Class, object: &mut Object) -> Result<()> {
        for field in &class.fields {
            object.fields.push((field.name.clone(), self.field(field.code)?));
        }
        Ok(())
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
            code => {
                return Err(malformed(format!("a field has the unknown type code {code:#04x}")));
            }
        })
    }

    fn array(&mut self, class: &Class) -> Result<Node> {
        let count = self.reader.u32::<BE>(WHAT)?;
        let (code, size) = match class.name.as_bytes() {
            [b'[', b'L' | b'[', ..] => {
                let elements = (0..count).map(|_| self.value()).collect::<Result<_>>()?;
                return Ok(Node::References(elements));
            }
            [b'[', code @ (b'Z' | b'B')] => (*code, 1),
            [b'[', code @ (b'C' | b'S')] => (*code, 2),
            [b'[', code @ (b'I' | b'F')] => (*code, 4),
            [b'[', code @ (b'J' | b'D')] => (*code, 8),
            _ => return Err(malformed(format!("{} is not the class of an array", class.name))),
        };
        let bytes = self.reader.bytes(u64::from(count) * size, "a Java array")?;
        Ok(Node::Primitives(code, bytes))
    }
}

fn is_map(class: &Class, object: &Object) -> bool {
    /// In the low byte of the tag of what `List.of`, `Set.of` and `Map.of` are written as.
    const IMMUTABLE_MAP: i64 = 3;
    if class.name == "java.util.CollSer" {
        return matches!(object.field("tag"), Some(Value::Integer(tag)) if tag & 0xFF == IMMUTABLE_MAP);
    }
    MAPS.contains(&class.name.as_str())
}

fn malformed(message: impl Into<String>) -> Error {
    Error::new(Code::Structure, message)
}
