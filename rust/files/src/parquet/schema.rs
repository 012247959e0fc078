//! The output's schema: the input's own types, wherever the values keep theirs.

use std::sync::Arc;

use parquet::basic::Repetition;
use parquet::errors::Result;
use parquet::schema::types::{BasicTypeInfo, SchemaDescriptor, Type, TypePtr};

use super::invalid;

/// The leaf of the input that a leaf of the output stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// No rule has changed its top-level column.
    Untouched(usize),
    /// It is in a changed column, and keeps its type.
    SameType(usize),
    Retyped(usize),
    New,
}

impl Origin {
    pub(super) fn leaf(self) -> Option<usize> {
        match self {
            Self::Untouched(leaf) | Self::SameType(leaf) | Self::Retyped(leaf) => Some(leaf),
            Self::New => None,
        }
    }
}

/// A top-level column of the input, by its position, and its name in the output.
pub type Copied = (usize, String);

pub fn build(
    input: &SchemaDescriptor,
    skeleton: &Type,
    columns: &[Option<Copied>],
    origins: &[Origin],
) -> Result<Type> {
    let mut changed = skeleton.get_fields().iter();
    let mut origins = origins.iter().filter(|origin| !matches!(origin, Origin::Untouched(_))).copied();
    let field = |column: &Option<Copied>| match column {
        Some((position, name)) => renamed(input.root_schema().get_fields().get(*position).ok_or_else(mismatch)?, name),
        None => with_input_types(changed.next().ok_or_else(mismatch)?, input, &mut origins),
    };
    let fields = columns.iter().map(field).collect::<Result<_>>()?;
    Type::group_type_builder(input.name()).with_fields(fields).build()
}

fn renamed(node: &TypePtr, name: &str) -> Result<TypePtr> {
    let info = node.get_basic_info();
    if node.name() == name {
        return Ok(node.clone());
    }
    if node.is_primitive() {
        return leaf_like(node, name, info);
    }
    let group = Type::group_type_builder(name)
        .with_repetition(info.repetition())
        .with_id(info.has_id().then(|| info.id()))
        .with_converted_type(info.converted_type())
        .with_logical_type(info.logical_type_ref().cloned())
        .with_fields(node.get_fields().to_vec());
    Ok(Arc::new(group.build()?))
}

fn mismatch() -> parquet::errors::ParquetError {
    invalid("its schema reads in two ways")
}

/// `node` with the input's type for each leaf that keeps it. Names, repetitions and ids are those of `node`.
fn with_input_types(
    node: &Type,
    input: &SchemaDescriptor,
    origins: &mut dyn Iterator<Item = Origin>,
) -> Result<TypePtr> {
    if let Type::GroupType { basic_info, fields } = node {
        let fields = fields.iter().map(|field| with_input_types(field, input, origins)).collect::<Result<_>>()?;
        return Ok(Arc::new(Type::GroupType { basic_info: basic_info.clone(), fields }));
    }
    let Origin::SameType(leaf) = origins.next().ok_or_else(mismatch)? else { return Ok(Arc::new(node.clone())) };
    leaf_like(input.columns().get(leaf).ok_or_else(mismatch)?.self_type(), node.name(), node.get_basic_info())
}

/// A leaf with the type of `old`, and the repetition and id in `info`.
fn leaf_like(old: &Type, name: &str, info: &BasicTypeInfo) -> Result<TypePtr> {
    let &Type::PrimitiveType { ref basic_info, physical_type, type_length, scale, precision } = old else {
        return Err(mismatch());
    };
    let leaf = Type::primitive_type_builder(name, physical_type)
        .with_repetition(info.repetition())
        .with_id(info.has_id().then(|| info.id()))
        .with_converted_type(basic_info.converted_type())
        .with_logical_type(basic_info.logical_type_ref().cloned())
        .with_length(type_length)
        .with_precision(precision)
        .with_scale(scale);
    Ok(Arc::new(leaf.build()?))
}

/// For each leaf under `group`, the repetition of each node on the way to it.
pub fn paths(group: &Type) -> Vec<Vec<Repetition>> {
    let of_field = |field: &TypePtr| {
        let inner = if field.is_group() { paths(field) } else { vec![Vec::new()] };
        let own = field.get_basic_info().repetition();
        inner.into_iter().map(move |rest| [vec![own], rest].concat())
    };
    group.get_fields().iter().flat_map(of_field).collect()
}
