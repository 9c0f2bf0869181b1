//! Copying into memory that is already allocated, so that restoring a snapshot is cheap.

use alloc::collections::BTreeMap;

/// Implements `Clone` with a `clone_from` that goes field by field, which a derived one does not.
/// Fields after the semicolon are `BTreeMap`s.
macro_rules! clone_by_field {
    ($name:ident { $($field:ident),+ $(; $($map:ident),+)? }) => {
        impl Clone for $name {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone(),)+ $($($map: self.$map.clone(),)+)? }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)+
                $($(super::reuse::copy_map(&mut self.$map, &source.$map);)+)?
            }
        }
    };
}
pub(super) use clone_by_field;

/// `clone_from` for a map, keeping the entries whose keys both have.
pub(super) fn copy_map<K: Ord + Copy, V: Clone>(map: &mut BTreeMap<K, V>, source: &BTreeMap<K, V>) {
    if !map.keys().eq(source.keys()) {
        map.retain(|key, _| source.contains_key(key));
        for (&key, value) in source {
            map.entry(key).or_insert_with(|| value.clone());
        }
    }
    map.values_mut().zip(source.values()).for_each(|(value, source)| value.clone_from(source));
}
