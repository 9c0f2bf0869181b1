//! Which glTF nodes are joints, and their skeleton.

use ::gltf::json::validation::Checked;
use ::gltf::json::{Index, Node, Root};
use blendlane::pose::{Skeleton, Transform};
use glam::{DMat4, DVec3, DVec4};
use serde_json::Value;

use super::document::item;
use crate::error::{At, Result, bail, ensure};
use crate::formats::tree;
use crate::limits;

/// How far rounding to three decimals can put a matrix's axes from square.
const ROUNDING: f64 = 2e-3;

pub struct Nodes<'a> {
    pub skeleton: Skeleton,
    pub root: &'a Root,
    joint_of_node: Vec<usize>,
}

impl<'a> Nodes<'a> {
    /// The joints are the nodes of every skin and take, and those above them, so that all of a
    /// file's takes share one skeleton. With no skin to say which nodes make up the figure, all
    /// below those are joints too.
    pub fn read(root: &'a Root) -> Result<Self> {
        let parents = parents(root)?;
        let targets = root.animations.iter().flat_map(|take| &take.channels).map(|c| &c.target);
        let animated = targets.filter(|target| matches!(target.path, Checked::Valid(_)));
        let skinned = root.skins.iter().flat_map(|skin| skin.joints.iter().copied());
        let mut wanted = vec![false; root.nodes.len()];
        // A node that is missing spoils only the take that names it.
        let (animated, missing): (Vec<_>, Vec<_>) =
            animated.map(|target| target.node).partition(|&node| root.get(node).is_some());
        let only_cause = missing.first().filter(|_| animated.is_empty()).copied();
        for node in skinned.chain(animated).chain(only_cause) {
            item(&root.nodes, node, "node")?;
            let mut next = Some(node.value());
            while let Some(node) = next.filter(|&node| !wanted[node]) {
                wanted[node] = true;
                next = parents[node];
            }
        }
        // In a scene too large to be one figure, the animated nodes must do.
        if root.skins.is_empty() && root.nodes.len() <= limits::JOINTS {
            add_descendants(root, &mut wanted);
        }
        let count = wanted.iter().filter(|&&wanted| wanted).count();
        ensure!(
            count > 0,
            "the file has no skin, and no animation of a node's `translation`, `rotation`, `scale` or `weights`"
        );
        limits::check(count, "joints", limits::JOINTS)?;

        let tops = (0..parents.len()).filter(|&node| wanted[node] && parents[node].is_none());
        let (skeleton, order) = tree::skeleton(tops, "node", |index| {
            let node = &root.nodes[index];
            let children = node.children.iter().flatten().map(Index::value);
            let children = children.filter(|&child| wanted[child]).collect();
            Ok((node.name.as_deref().unwrap_or_default(), transform(node)?, children))
        })?;
        ensure!(order.len() == count, "a node is its own ancestor");
        let mut joint_of_node = vec![0; root.nodes.len()];
        order.iter().enumerate().for_each(|(joint, &node)| joint_of_node[node] = joint);
        Ok(Self { skeleton, root, joint_of_node })
    }

    /// The joint of a node that a channel targets or a skin lists.
    pub fn joint(&self, node: Index<Node>) -> usize {
        self.joint_of_node[node.value()]
    }

    /// How many morph targets a node's mesh has.
    pub fn morph_count(&self, index: Index<Node>) -> usize {
        let node = &self.root.nodes[index.value()];
        let targets = || self.root.get(node.mesh?)?.primitives.first()?.targets.as_ref();
        targets().map_or(node.weights.as_ref().map_or(0, Vec::len), Vec::len)
    }

    /// The name and default weight of each morph target of a node. The name is `Node.Target`, by
    /// number where the mesh lists none.
    pub fn morphs(&self, index: Index<Node>, count: usize) -> impl Iterator<Item = (String, f32)> {
        let node = &self.root.nodes[index.value()];
        let mesh = node.mesh.and_then(|mesh| self.root.get(mesh));
        let extras = mesh.and_then(|mesh| serde_json::from_str(mesh.extras.as_ref()?.get()).ok());
        let extras: Value = extras.unwrap_or_default();
        let weights =
            node.weights.as_deref().or_else(|| mesh?.weights.as_deref()).unwrap_or_default();
        let owner = &self.skeleton.names()[self.joint(index)];
        (0..count).map(move |index| {
            let target = extras["targetNames"][index].as_str();
            let name = format!("{owner}.{}", target.unwrap_or(&format!("morph{index}")));
            (name, weights.get(index).copied().filter(|weight| weight.is_finite()).unwrap_or(0.0))
        })
    }
}

fn add_descendants(root: &Root, wanted: &mut [bool]) {
    let mut waiting: Vec<_> = (0..wanted.len()).filter(|&node| wanted[node]).collect();
    while let Some(node) = waiting.pop() {
        let children = root.nodes[node].children.iter().flatten().map(Index::value);
        waiting.extend(children.filter(|&child| !std::mem::replace(&mut wanted[child], true)));
    }
}

fn parents(root: &Root) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; root.nodes.len()];
    for (parent, node) in root.nodes.iter().enumerate() {
        for &child in node.children.iter().flatten() {
            item(&root.nodes, child, "node").at(format_args!("the children of node {parent}"))?;
            if let Some(other) = parents[child.value()].replace(parent) {
                bail!("node {} is a child of both node {other} and node {parent}", child.value());
            }
        }
    }
    Ok(parents)
}

fn transform(node: &Node) -> Result<Transform> {
    let (mut scale, mut translation) =
        (node.scale.unwrap_or([1.0; 3]), node.translation.unwrap_or_default());
    let mut rotation = DVec4::from(node.rotation.unwrap_or_default().0.map(f64::from));
    if let Some(matrix) = node.matrix {
        let matrix = DMat4::from_cols_array(&matrix.map(f64::from));
        let [x, y, z] = [0, 1, 2].map(|axis| matrix.col(axis).truncate().normalize_or_zero());
        let shear = DVec3::new(x.dot(y), y.dot(z), z.dot(x)).abs().max_element();
        ensure!(
            shear <= ROUNDING,
            "its matrix has shear, which glTF forbids and no joint can hold"
        );
        ensure!(
            matrix.row(3).abs_diff_eq(DVec4::W, ROUNDING),
            "its matrix's last row is not 0, 0, 0, 1; glTF lists a matrix column by column"
        );
        let (size, turn, place) = matrix.to_scale_rotation_translation();
        (scale, rotation, translation) =
            (size.as_vec3().into(), turn.into(), place.as_vec3().into());
    }
    ensure!(scale.iter().chain(&translation).all(|x| x.is_finite()), "its transform is not finite");
    // A matrix that scales by zero has no rotation left to find, and gets none.
    let rotation = rotation.normalize_or(DVec4::W).to_array().map(|part| part as f32);
    Ok(Transform { translation, rotation, scale })
}
