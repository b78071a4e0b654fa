//! The slots of the fields that mean something to us, by table.

pub mod graph {
    pub const VARIABLES: u64 = 1;
    pub const NODES: u64 = 2;
    pub const OUTPUTS: u64 = 3;
    pub const PLACEHOLDERS: u64 = 5;
    pub const LOSSES: u64 = 6;
    pub const TRAINING: u64 = 7;
    pub const UPDATER_STATE: u64 = 8;
    pub const SEQUENCES: u64 = 9;
}

pub mod variable {
    pub const ID: u64 = 0;
    pub const NAME: u64 = 1;
    pub const DTYPE: u64 = 2;
    pub const SHAPE: u64 = 3;
    pub const ARRAY: u64 = 4;
    pub const KIND: u64 = 6;
}

pub mod id {
    pub const PRODUCER: u64 = 0;
    pub const OUTPUT: u64 = 1;
}

pub mod node {
    pub const ID: u64 = 0;
    pub const NAME: u64 = 1;
    pub const FAMILY: u64 = 2;
    pub const NUMBER: u64 = 3;
    pub const PROPERTIES: u64 = 4;
    pub const INPUTS: u64 = 6;
    pub const FLOATS: u64 = 8;
    pub const INTEGERS: u64 = 9;
    pub const BOOLEANS: u64 = 10;
    pub const DIMENSIONS: u64 = 11;
    pub const OUTPUTS: u64 = 15;
    pub const TYPE_NAME: u64 = 16;
    pub const SCALAR: u64 = 18;
    pub const AWAITED_OPERATIONS: u64 = 19;
    pub const AWAITED_VARIABLES: u64 = 20;
    pub const EXTRA_TYPES: u64 = 22;
    pub const STRINGS: u64 = 23;
}

pub mod property {
    pub const NAME: u64 = 0;
    pub const INTS: u64 = 1;
    pub const LONGS: u64 = 2;
    pub const DOUBLES: u64 = 3;
    pub const ARRAYS: u64 = 4;
    pub const BOOLEANS: u64 = 5;
    pub const STRINGS: u64 = 6;
}

pub mod updater_state {
    pub const VARIABLE: u64 = 0;
    pub const KEYS: u64 = 1;
    pub const ARRAYS: u64 = 2;
}

pub mod sequence {
    pub const NAME: u64 = 0;
    pub const ITEMS: u64 = 1;
}
