//! glTF accessors as floats: strided, quantised or sparse.

use std::collections::HashMap;
use std::sync::Arc;

use ::gltf::json::accessor::{Accessor, ComponentType, sparse::Sparse};
use ::gltf::json::validation::Checked::Valid;
use ::gltf::json::{Index, Root};

use super::{buffers::Buffers, document::item};
use crate::error::{At, Result, bail, ensure, error};

pub struct Numbers<'a> {
    root: &'a Root,
    buffers: Buffers<'a>,
    times: HashMap<usize, Arc<[f64]>>,
    values: HashMap<usize, Arc<[f32]>>,
    decoded: usize,
}

/// How an accessor's elements lie in its bytes.
#[derive(Clone, Copy)]
struct Layout {
    component: ComponentType,
    width: usize,
    normalized: bool,
}

impl<'a> Numbers<'a> {
    pub fn new(root: &'a Root, buffers: Buffers<'a>) -> Self {
        Self { root, buffers, times: HashMap::new(), values: HashMap::new(), decoded: 0 }
    }

    /// Key times: at least one, and never falling.
    pub fn times(&mut self, index: Index<Accessor>) -> Result<Arc<[f64]>> {
        let number = index.value();
        if !self.times.contains_key(&number) {
            let times = self.values(index)?;
            ensure!(!times.is_empty(), "accessor {number} holds no key times");
            ensure!(times.is_sorted(), "the key times in accessor {number} go backward");
            self.times.insert(number, times.iter().copied().map(f64::from).collect());
        }
        Ok(self.times[&number].clone())
    }

    /// Finite numbers, element after element.
    pub fn values(&mut self, index: Index<Accessor>) -> Result<Arc<[f32]>> {
        let number = index.value();
        if !self.values.contains_key(&number) {
            let accessor = item(&self.root.accessors, index, "accessor")?;
            let values = self.decode(accessor).at(format_args!("accessor {number}"))?;
            self.values.insert(number, values.into());
        }
        Ok(self.values[&number].clone())
    }

    fn decode(&mut self, accessor: &Accessor) -> Result<Vec<f32>> {
        let (Valid(component), Valid(shape)) = (accessor.component_type, accessor.type_) else {
            bail!("its type is unknown");
        };
        let (width, normalized) = (shape.multiplicity(), accessor.normalized);
        let layout = Layout { component: component.0, width, normalized };
        let count = usize::try_from(accessor.count.0).unwrap_or(usize::MAX);
        let mut values = Vec::new();
        if let Some(view) = accessor.buffer_view {
            let (bytes, stride) =
                self.buffers.view(view, accessor.byte_offset.unwrap_or_default().0)?;
            values.extend(layout.read(bytes, stride, count)?.map(|value| value as f32));
        }
        // Accessors may overlap, or be all zeros with no bytes behind them. Neither may let a
        // small file take much memory.
        let length = count.saturating_mul(layout.width);
        let decoded = self.decoded.saturating_add(length);
        let allowed = self.buffers.bytes.saturating_mul(16).saturating_add(1 << 22);
        ensure!(decoded <= allowed, "it claims {count} elements, far more than the buffers hold");
        self.decoded = decoded;
        values.resize(length, 0.0);
        if let Some(sparse) = &accessor.sparse {
            self.apply_sparse(sparse, layout, &mut values)?;
        }
        ensure!(values.iter().all(|x| x.is_finite()), "it holds a number that is not finite");
        Ok(values)
    }

    fn apply_sparse(&mut self, sparse: &Sparse, layout: Layout, values: &mut [f32]) -> Result<()> {
        let Sparse { indices: places, values: changes, .. } = sparse;
        let Valid(component) = places.component_type else { bail!("its index type is unknown") };
        let count = usize::try_from(sparse.count.0).unwrap_or(usize::MAX);
        ensure!(count <= values.len(), "it has more sparse values than elements");
        let (bytes, _) = self.buffers.view(places.buffer_view, places.byte_offset.0)?;
        let indices = Layout { component: component.0, width: 1, normalized: false };
        let indices: Vec<_> = indices.read(bytes, None, count)?.collect();
        let (bytes, _) = self.buffers.view(changes.buffer_view, changes.byte_offset.0)?;
        let mut changes = layout.read(bytes, None, count)?;
        for index in indices {
            let element = values.chunks_exact_mut(layout.width).nth(index as usize);
            let element = element.ok_or_else(|| error!("sparse index {index} is out of range"))?;
            element.iter_mut().zip(&mut changes).for_each(|(value, change)| *value = change as f32);
        }
        Ok(())
    }
}

impl Layout {
    fn read(
        self,
        bytes: &[u8],
        stride: Option<usize>,
        count: usize,
    ) -> Result<impl Iterator<Item = f64>> {
        let size = self.component.size();
        let element = size * self.width;
        let stride = stride.filter(|&stride| stride != 0).unwrap_or(element);
        ensure!(stride >= element, "its stride of {stride} bytes is less than an element");
        let held = bytes.len().checked_sub(element).map_or(0, |spare| spare / stride + 1);
        ensure!(count <= held, "it claims {count} elements, but its buffer view holds {held}");
        let elements = bytes.chunks(stride).take(count);
        Ok(elements.flat_map(move |bytes| {
            bytes[..element].chunks(size).map(move |bytes| self.number(bytes))
        }))
    }

    fn number(self, bytes: &[u8]) -> f64 {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
        let (value, full) = match self.component {
            ComponentType::F32 => return f32::from_bits(bits).into(),
            ComponentType::I8 => (f64::from(bits as i8), 127.0),
            ComponentType::U8 => (f64::from(bits), 255.0),
            ComponentType::I16 => (f64::from(bits as i16), 32_767.0),
            ComponentType::U16 => (f64::from(bits), 65_535.0),
            ComponentType::U32 => (f64::from(bits), u32::MAX.into()),
        };
        if self.normalized { (value / full).max(-1.0) } else { value }
    }
}
