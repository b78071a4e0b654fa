//! The order in which Java's hash maps iterate.

/// Puts items, given in their order of insertion, into the order in which a Java 8 `HashMap` or
/// `HashSet` with these integer keys iterates. `capacity` is the one that the map started with.
pub fn sort_as_hash_map<T>(items: &mut [T], mut capacity: usize, key: impl Fn(&T) -> usize) {
    while 4 * items.len() > 3 * capacity {
        capacity *= 2;
    }
    items.sort_by_key(|item| {
        let hash = key(item);
        let spread = hash ^ (hash >> 16);
        spread % capacity
    });
}
