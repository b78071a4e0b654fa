//! The objects of a Java stream, as inert data.

use std::collections::BTreeSet;
use std::iter;
use std::rc::Rc;

use nd_core::internal::list_first;
use nd_core::{Code, Warning};

use crate::Reader;

/// Everything in one Java object stream. Objects refer to each other by index, so cycles are harmless.
#[derive(Debug)]
pub struct Graph {
    pub(super) nodes: Vec<Node>,
    /// For each node, whether following its references can go round in a circle.
    pub(super) leads_to_cycle: Vec<bool>,
    /// A node whose extras and block are what was written to the stream itself.
    pub(super) top: Value,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Value {
    Null,
    Integer(i64),
    Float(f64),
    Node(usize),
}

#[derive(Debug)]
pub(super) enum Node {
    /// Has its handle, and is still being read.
    Pending,
    Class(Rc<Class>),
    Text(String),
    Object(Box<Object>),
    /// An array of primitives, as its type code and its big-endian bytes.
    Primitives(u8, Vec<u8>),
    References(Vec<Value>),
}

#[derive(Debug)]
pub(super) struct Class {
    pub name: String,
    pub flags: u8,
    pub fields: Vec<Field>,
    pub parent: Option<Rc<Class>>,
    pub ancestors: u64,
}

#[derive(Debug)]
pub(super) struct Field {
    /// The letter of its type, such as `I` for an `int`.
    pub code: u8,
    pub name: Rc<str>,
}

impl Field {
    pub fn is_primitive(&self) -> bool {
        !matches!(self.code, b'L' | b'[')
    }
}

#[derive(Debug, Default)]
pub(super) struct Object {
    /// `None` for the stream itself.
    pub class: Option<Rc<Class>>,
    /// The fields of the whole chain of classes.
    pub fields: Vec<(Rc<str>, Value)>,
    /// The keys and values of one of the JDK's maps, in turn.
    pub entries: Vec<Value>,
    /// The other objects and the raw bytes that `writeObject` methods added.
    pub extras: Vec<Value>,
    pub block: Vec<u8>,
}

impl Object {
    pub fn field(&self, name: &str) -> Option<Value> {
        let (_, value) = self.fields.iter().rfind(|(field, _)| **field == *name)?;
        Some(*value)
    }
}

impl Node {
    /// Every value that this one holds.
    pub fn children(&self) -> Vec<Value> {
        match self {
            Self::References(values) => values.clone(),
            Self::Object(object) => {
                let fields = object.fields.iter().map(|(_, value)| value);
                fields.chain(&object.entries).chain(&object.extras).copied().collect()
            }
            _ => Vec::new(),
        }
    }
}

/// One value of a [`Graph`]. Asking it for something that it is not gives `None`.
#[derive(Clone, Copy, Debug)]
pub struct Item<'g> {
    pub(super) graph: &'g Graph,
    pub(super) value: Value,
}

impl Graph {
    /// The first object that was written, or `null` if there is none.
    pub fn root(&self) -> Item<'_> {
        let first = self.top().members().first();
        Item { graph: self, value: first.copied().unwrap_or(Value::Null) }
    }

    /// The stream itself, whose [elements](Item::elements) are the objects that were written to it,
    /// and whose [block](Item::block) has the numbers and bytes between them.
    pub fn top(&self) -> Item<'_> {
        Item { graph: self, value: self.top }
    }

    /// The name of every class that Java would load to read the stream.
    pub fn class_names(&self) -> BTreeSet<&str> {
        let classes = self.nodes.iter().filter_map(|node| match node {
            Node::Class(class) => Some(class.name.as_str()),
            _ => None,
        });
        classes.collect()
    }

    /// In a validation, warns that DL4J would run the classes in what `reader` has read, if any.
    pub fn declare(&self, reader: &Reader<'_>) {
        const SHOWN: usize = 40;
        let classes = self.class_names();
        if classes.is_empty() || !reader.cx().is_validating() {
            return;
        }

        let shown = list_first(SHOWN, classes);
        let message =
            format!("loading this Java-serialized object in DL4J runs its classes: {shown}");
        let warning = Warning::new(Code::JavaObject, reader.origin().clone(), message);
        reader.cx().findings().warn(warning);
    }
}

impl<'g> Item<'g> {
    /// Whether both are the same Java object.
    pub fn is_same_object(self, other: Self) -> bool {
        matches!((self.value, other.value), (Value::Node(a), Value::Node(b)) if a == b)
    }

    /// Whether this is Java's `null`.
    pub fn is_null(self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// The full name of an object's class.
    pub fn class_name(self) -> Option<&'g str> {
        Some(&self.object()?.class.as_ref()?.name)
    }

    /// Whether an object's class, or one of its superclasses, has this full name.
    pub fn is_a(self, name: &str) -> bool {
        let class = self.object().and_then(|object| object.class.as_ref());
        iter::successors(class, |class| class.parent.as_ref()).any(|class| class.name == name)
    }

    /// A field of an object, from any class in its chain, unless it is `null`.
    pub fn field(self, name: &str) -> Option<Self> {
        let field = self.with(self.object()?.field(name)?);
        (!field.is_null()).then_some(field)
    }

    /// A `boolean`, a `char` or any integer.
    pub fn integer(self) -> Option<i64> {
        if let Value::Integer(value) = self.value { Some(value) } else { None }
    }

    /// A `float` or a `double`.
    pub fn float(self) -> Option<f64> {
        if let Value::Float(value) = self.value { Some(value) } else { None }
    }

    /// A string, or the name of an enum constant.
    pub fn text(self) -> Option<&'g str> {
        if let Node::Text(text) = self.node()? { Some(text) } else { None }
    }

    /// An `int[]` or a `long[]`.
    pub fn integers(self) -> Option<Vec<i64>> {
        match self.node()? {
            Node::Primitives(b'I', bytes) => {
                let (ints, _) = bytes.as_chunks();
                Some(ints.iter().map(|&int| i32::from_be_bytes(int).into()).collect())
            }
            Node::Primitives(b'J', bytes) => {
                let (longs, _) = bytes.as_chunks();
                Some(longs.iter().map(|&long| i64::from_be_bytes(long)).collect())
            }
            _ => None,
        }
    }

    /// The raw bytes that an object's `writeObject` added, joined, or those of a `byte[]`.
    pub fn block(self) -> Option<&'g [u8]> {
        match self.node()? {
            Node::Object(object) => Some(&object.block),
            Node::Primitives(b'B', bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The elements of an array of objects, or of one of the JDK's lists.
    pub fn elements(self) -> Vec<Self> {
        // These lists keep their elements in a field; the others write them one by one.
        const HOLDERS: [&str; 4] = ["a", "list", "elementData", "c"];
        let mut holder = self;
        for _ in 0..HOLDERS.len() {
            holder = HOLDERS.iter().find_map(|name| holder.field(name)).unwrap_or(holder);
        }

        if let Some(only) = holder.field("element") {
            return vec![only];
        }
        holder.members().iter().map(|&value| self.with(value)).collect()
    }

    pub(super) fn members(self) -> &'g [Value] {
        match self.node() {
            Some(Node::References(values)) => values,
            Some(Node::Object(object)) => &object.extras,
            _ => &[],
        }
    }

    pub(super) fn with(self, value: Value) -> Self {
        Self { value, ..self }
    }

    pub(super) fn object(self) -> Option<&'g Object> {
        if let Node::Object(object) = self.node()? { Some(object) } else { None }
    }

    fn node(self) -> Option<&'g Node> {
        if let Value::Node(index) = self.value { self.graph.nodes.get(index) } else { None }
    }
}
