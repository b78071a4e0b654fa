//! The constants of the Java Object Serialization Specification.

/// How every stream starts.
pub const MAGIC: &[u8] = b"\xAC\xED\x00\x05";

pub(super) const FIRST_HANDLE: u32 = 0x7E_0000;

pub(super) mod tag {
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

    pub fn is_tag(byte: u8) -> bool {
        (NULL..=ENUM).contains(&byte)
    }
}

pub(super) mod flag {
    pub const WRITE_METHOD: u8 = 0x01;
    pub const SERIALIZABLE: u8 = 0x02;
    pub const EXTERNALIZABLE: u8 = 0x04;
    pub const BLOCK_DATA: u8 = 0x08;
}
