//! The objects of a Java stream, as inert data.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use nd_core::internal::list;
use nd_core::{Code, Warning};

use crate::Reader;

/// Everything in one Java object stream. Objects refer to each other by index, so cycles are harmless.
#[derive(Debug)]
pub struct Graph {
    pub(super) nodes: Vec<Node>,
    pub(super) root: Value,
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
    Object(Object),
    /// An array of primitives, as its type code and its big-endian bytes.
    Primitives(u8, Vec<u8>),
    References(Vec<Value>),
}

#[derive(Debug)]
pub(super) struct Class {
    pub name: String,
    pub flags: u8,
    /// Each field's type code and name.
    pub fields: Vec<(u8, Rc<str>)>,
    pub parent: Option<Rc<Class>>,
    pub ancestors: u64,
}

#[derive(Debug)]
pub(super) struct Object {
    pub class: Rc<Class>,
    /// The fields of the whole chain of classes.
    pub fields: Vec<(Rc<str>, Value)>,
    /// The objects and the raw bytes that `writeObject` methods added.
    pub extras: Vec<Value>,
    pub block: Vec<u8>,
}

/// One value of a [`Graph`]. Asking it for something that it is not gives `None`.
#[derive(Clone, Copy, Debug)]
pub struct Item<'g> {
    graph: &'g Graph,
    value: Value,
}

impl Graph {
    /// The object that was written.
    pub fn root(&self) -> Item<'_> {
        Item { graph: self, value: self.root }
    }

    /// The name of every class that Java would load to read the stream.
    pub fn class_names(&self) -> BTreeSet<&str> {
        self.nodes
            .iter()
            .filter_map(|node| {
                if let Node::Class(class) = node { Some(class.name.as_str()) } else { None }
            })
            .collect()
    }

    /// In a validation, warns that DL4J would run the classes in what `reader` has read.
    pub fn declare(&self, reader: &Reader<'_>) {
        const SHOWN: usize = 40;
        if !reader.cx().is_validating() {
            return;
        }
        let classes = self.class_names();
        let shown = classes.iter().take(SHOWN).chain((classes.len() > SHOWN).then_some(&"..."));
        let named = if classes.is_empty() { "none".to_owned() } else { list(shown) };
        let message =
            format!("loading this Java-serialized object in DL4J runs its classes: {named}");
        reader.cx().warn(Warning::new(Code::JavaObject, reader.origin().clone(), message));
    }

    /// Each item that `wanted` accepts, once, under the shortest path of fields and positions to it.
    pub fn find_all(&self, wanted: impl Fn(Item<'_>) -> bool) -> Vec<(String, Item<'_>)> {
        /// Long chains would make the paths cost the square of the stream's size.
        const MAX_PATH: usize = 200;
        let (mut found, mut seen) = (Vec::new(), vec![false; self.nodes.len()]);
        let mut queue = VecDeque::from([(String::new(), self.root())]);
        while let Some((path, item)) = queue.pop_front() {
            let Value::Node(index) = item.value else { continue };
            if std::mem::replace(&mut seen[index], true) {
                continue;
            }
            if wanted(item) {
                found.push((path, item));
                continue;
            }
            let fields = item
                .object()
                .into_iter()
                .flat_map(|object| &object.fields)
                .map(|(name, value)| (&**name, *value));
            let mut visit = |step: &str, value| match value {
                Value::Node(index) if path.len() + step.len() > MAX_PATH => {
                    queue.push_back((format!("#{index}"), item.with(value)))
                }
                Value::Node(_) if path.is_empty() => {
                    queue.push_back((step.to_owned(), item.with(value)))
                }
                Value::Node(_) => queue.push_back((format!("{path}/{step}"), item.with(value))),
                _ => {}
            };
            fields.for_each(|(name, value)| visit(name, value));
            item.members()
                .iter()
                .enumerate()
                .for_each(|(position, &value)| visit(&position.to_string(), value));
        }
        found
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
        self.object().map(|object| object.class.name.as_str())
    }

    /// Whether an object's class, or one of its superclasses, has this full name.
    pub fn is_a(self, name: &str) -> bool {
        std::iter::successors(self.object().map(|object| &object.class), |class| {
            class.parent.as_ref()
        })
        .any(|class| class.name == name)
    }

    /// A field of an object, from any class in its chain, unless it is `null`.
    pub fn field(self, name: &str) -> Option<Self> {
        let (_, value) = self.object()?.fields.iter().rfind(|(field, _)| **field == *name)?;
        Some(self.with(*value)).filter(|item| !item.is_null())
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
            Node::Primitives(b'I', bytes) => Some(
                bytes.as_chunks().0.iter().map(|&int| i32::from_be_bytes(int).into()).collect(),
            ),
            Node::Primitives(b'J', bytes) => {
                Some(bytes.as_chunks().0.iter().map(|&long| i64::from_be_bytes(long)).collect())
            }
            _ => None,
        }
    }

    /// The raw bytes that an object's `writeObject` added, joined.
    pub fn block(self) -> Option<&'g [u8]> {
        self.object().map(|object| object.block.as_slice())
    }

    /// The elements of an array of objects, or of one of the JDK's lists.
    pub fn elements(self) -> Vec<Self> {
        // These lists keep their elements in a field; the others write them one by one.
        const HOLDERS: [&str; 4] = ["a", "list", "elementData", "c"];
        let mut holder = self;
        for _ in 0..HOLDERS.len() {
            holder = HOLDERS.iter().find_map(|name| holder.field(name)).unwrap_or(holder);
        }
        holder.field("element").map_or_else(
            || holder.members().iter().map(|&value| self.with(value)).collect(),
            |only| vec![only],
        )
    }

    fn members(self) -> &'g [Value] {
        match self.node() {
            Some(Node::References(values) | Node::Object(Object { extras: values, .. })) => values,
            _ => &[],
        }
    }

    fn with(self, value: Value) -> Self {
        Self { value, ..self }
    }

    fn node(self) -> Option<&'g Node> {
        if let Value::Node(index) = self.value { self.graph.nodes.get(index) } else { None }
    }

    fn object(self) -> Option<&'g Object> {
        if let Node::Object(object) = self.node()? { Some(object) } else { None }
    }
}
