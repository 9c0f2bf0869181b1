//! Which glTF nodes are joints, and their skeleton.

use ::gltf::json::{Index, Node, Root};
use anyhow::{Context, Result, bail, ensure};
use blendlane::pose::{Axis, Skeleton, Transform};
use glam::{Mat4, Vec3};
use serde_json::Value;

use super::item;
use crate::formats::keys;
use crate::motion::Rig;
use crate::{limits, names};

pub struct Nodes<'a> {
    pub rig: Rig,
    root: &'a Root,
    joint_of_node: Vec<usize>,
}

impl<'a> Nodes<'a> {
    /// The joints are the nodes of every skin and take, and those above them, so that all of a
    /// file's takes share one skeleton.
    pub fn read(root: &'a Root) -> Result<Self> {
        let parents = parents(root)?;
        let channels = root.animations.iter().flat_map(|take| &take.channels);
        let skinned = root.skins.iter().flat_map(|skin| skin.joints.iter().copied());
        let mut wanted = vec![false; root.nodes.len()];
        for node in skinned.chain(channels.map(|channel| channel.target.node)) {
            item(&root.nodes, node, "node")?;
            let mut next = Some(node.value());
            while let Some(node) = next.filter(|&node| !wanted[node]) {
                wanted[node] = true;
                next = parents[node];
            }
        }
        let (count, limit) = (wanted.iter().filter(|&&wanted| wanted).count(), limits::JOINTS);
        ensure!(count > 0, "the file has no animation and no skin");
        ensure!(count <= limit, "{count} joints are over the limit of {limit}");

        let order = depth_first(root, &parents, &wanted)?;
        ensure!(order.len() == count, "a node is its own ancestor");
        let mut joint_of_node = vec![0; root.nodes.len()];
        for (joint, &node) in order.iter().enumerate() {
            joint_of_node[node] = joint;
        }
        let named =
            order.iter().map(|&node| (root.nodes[node].name.as_deref().unwrap_or_default(), node));
        let parents: Vec<_> =
            order.iter().map(|&node| parents[node].map(|up| joint_of_node[up])).collect();
        let rest = order
            .iter()
            .map(|&node| transform(&root.nodes[node]).with_context(|| format!("node {node}")));
        let rest = rest.collect::<Result<Vec<_>>>()?;
        let skeleton = Skeleton::new(names::make_unique(named, "node"), &parents, &rest)?;
        Ok(Self {
            rig: Rig { skeleton, tips: vec![None; count], up: Some(Axis::Y) },
            root,
            joint_of_node,
        })
    }

    /// The joint of a node that a channel targets.
    pub fn joint(&self, node: Index<Node>) -> usize {
        self.joint_of_node[node.value()]
    }

    /// `Node.Target` for each morph target of a node, by number where the mesh lists no name.
    pub fn morph_names(&self, node: Index<Node>, count: usize) -> impl Iterator<Item = String> {
        let mesh = self.root.get(node).and_then(|node| self.root.get(node.mesh?));
        let extras = mesh.and_then(|mesh| serde_json::from_str(mesh.extras.as_ref()?.get()).ok());
        let extras: Value = extras.unwrap_or_default();
        let owner = &self.rig.skeleton.names()[self.joint(node)];
        (0..count).map(move |index| match extras["targetNames"][index].as_str() {
            Some(name) => format!("{owner}.{name}"),
            None => format!("{owner}.morph{index}"),
        })
    }
}

fn parents(root: &Root) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; root.nodes.len()];
    for (parent, node) in root.nodes.iter().enumerate() {
        for &child in node.children.iter().flatten() {
            item(&root.nodes, child, "node")
                .with_context(|| format!("the children of node {parent}"))?;
            if let Some(other) = parents[child.value()].replace(parent) {
                bail!("node {} is a child of both node {other} and node {parent}", child.value());
            }
        }
    }
    Ok(parents)
}

fn depth_first(root: &Root, parents: &[Option<usize>], wanted: &[bool]) -> Result<Vec<usize>> {
    let tops = (0..parents.len()).rev().filter(|&node| parents[node].is_none());
    let mut waiting: Vec<_> = tops.map(|node| (node, 1)).collect();
    let mut order = Vec::new();
    while let Some((node, depth)) = waiting.pop() {
        if wanted[node] {
            let limit = limits::DEPTH;
            ensure!(depth <= limit, "node {node} nests deeper than the limit of {limit}");
            order.push(node);
            let children = root.nodes[node].children.iter().flatten().rev();
            waiting.extend(children.map(|child| (child.value(), depth + 1)));
        }
    }
    Ok(order)
}

fn transform(node: &Node) -> Result<Transform> {
    let (scale, rotation, translation) = match node.matrix {
        Some(matrix) => {
            let (scale, rotation, translation) =
                Mat4::from_cols_array(&matrix).to_scale_rotation_translation();
            (scale, rotation.to_array(), translation)
        }
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.unwrap_or_default().0,
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    };
    ensure!(scale.is_finite() && translation.is_finite(), "its transform is not finite");
    // A matrix that scales by zero has no rotation left to find, and gets none.
    let rotation = keys::unit(rotation).to_array();
    Ok(Transform { translation: translation.into(), rotation, scale: scale.into() })
}
