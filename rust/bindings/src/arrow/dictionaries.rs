//! Dictionary columns: each category is cleansed once, and those that become equal merge.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{ArrowDictionaryKeyType, Int64Type};
use arrow_array::{
    Array, ArrayRef, DictionaryArray, LargeStringArray, PrimitiveArray, StringArray, StringViewArray,
    downcast_dictionary_array,
};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, NullBuffer};
use arrow_schema::{DataType, Field};
use textcleanse_core::{End, Plan};

use super::{Cleansed, Groups, first_rows};
use crate::errors::{Failures, Reason, Stop};

/// What the categories of one dictionary became.
struct Merged {
    categories: ArrayRef,
    /// The new key for each old one, then the one for null rows.
    keys: Vec<Option<usize>>,
    failures: Failures,
}

pub fn cleanse(plan: &Plan, chunks: &[ArrayRef]) -> Result<Cleansed, Stop> {
    let mut merged: Vec<Arc<Merged>> = Vec::new();
    let first_rows = first_rows(chunks);
    let categories = |index: usize| chunks[index].as_any_dictionary().values();
    let has_nulls = chunks.iter().any(|chunk| chunk.logical_null_count() > 0);
    for (index, chunk) in chunks.iter().enumerate() {
        let shared = index > 0 && categories(index).to_data().ptr_eq(&categories(index - 1).to_data());
        let first_use =
            |key| chunk.as_any_dictionary().normalized_keys().iter().position(|&used| used == key).unwrap_or(0);
        merged.push(if shared {
            merged[index - 1].clone()
        } else {
            let renumber = |stop: Stop| stop.map_row(|key| first_rows[index] + first_use(key));
            Arc::new(merge(plan, categories(index), has_nulls).map_err(renumber)?)
        });
    }

    let most_categories = merged.iter().map(|merged| merged.categories.len()).max().unwrap_or(0);
    let mut cleansed = Cleansed { chunks: Vec::new(), failures: Vec::new() };
    for ((chunk, merged), first_row) in chunks.iter().zip(merged).zip(first_rows) {
        let chunk = chunk.as_ref();
        downcast_dictionary_array!(
            chunk => {
                cleansed.failures.extend(failed_rows(chunk, &merged.failures).map(|(row, reason)| (first_row + row, reason)));
                cleansed.chunks.push(rekey_to_fit(chunk, &merged, most_categories)?);
            }
            _ => unreachable!("every chunk is a dictionary")
        )
    }
    Ok(cleansed)
}

fn merge(plan: &Plan, categories: &ArrayRef, has_nulls: bool) -> Result<Merged, Stop> {
    let field = Field::new("", categories.data_type().clone(), true);
    let Cleansed { chunks, failures } = super::cleanse(plan, &field, std::slice::from_ref(categories))?;
    let for_nulls = Some("").filter(|_| has_nulls && plan.null() == End::Empty);
    let results: Vec<_> = super::texts(&chunks[0])?.chain([for_nulls]).collect();
    let texts: Vec<_> = results.iter().copied().flatten().collect();
    let groups = Groups::by(texts.len(), texts.iter());
    let mut numbers = (0..texts.len()).map(|at| groups.of_row(at));
    let keys = results.iter().map(|result| result.and_then(|_| numbers.next())).collect();
    let distinct: Vec<_> = groups.firsts.iter().map(|&first| texts[first]).collect();
    let categories: ArrayRef = match chunks[0].data_type() {
        DataType::Utf8 => Arc::new(StringArray::from(distinct)),
        DataType::LargeUtf8 => Arc::new(LargeStringArray::from(distinct)),
        _ => Arc::new(StringViewArray::from(distinct)),
    };
    Ok(Merged { categories, keys, failures })
}

/// A category that fails matters only in the rows that use it.
fn failed_rows<K: ArrowDictionaryKeyType>(
    chunk: &DictionaryArray<K>,
    failures: &Failures,
) -> impl Iterator<Item = (usize, Reason)> {
    let rows = chunk.keys_iter().enumerate().take(if failures.is_empty() { 0 } else { usize::MAX });
    rows.filter_map(|(row, key)| {
        Some((row, failures[failures.binary_search_by_key(&key?, |&(key, _)| key).ok()?].1.clone()))
    })
}

/// The keys keep their type, unless the category for nulls is one too many for it.
fn rekey_to_fit<K: ArrowDictionaryKeyType>(
    chunk: &DictionaryArray<K>,
    merged: &Merged,
    categories: usize,
) -> Result<ArrayRef, Stop> {
    match K::Native::from_usize(categories.saturating_sub(1)) {
        Some(_) => rekey::<K, K>(chunk, merged),
        None => rekey::<K, Int64Type>(chunk, merged),
    }
}

fn rekey<K: ArrowDictionaryKeyType, N: ArrowDictionaryKeyType>(
    chunk: &DictionaryArray<K>,
    merged: &Merged,
) -> Result<ArrayRef, Stop> {
    let (old, for_nulls) = (chunk.keys().values(), merged.keys.len() - 1);
    let table: Vec<_> = merged.keys.iter().map(|key| N::Native::usize_as(key.unwrap_or(0))).collect();
    let old_key = |row: usize| if chunk.is_valid(row) { old[row].as_usize().min(for_nulls) } else { for_nulls };
    let keys: Vec<_> = match merged.keys[for_nulls] {
        Some(_) => (0..old.len()).map(|row| table[old_key(row)]).collect(),
        None => old.iter().map(|key| table[key.as_usize().min(for_nulls)]).collect(),
    };
    let nulls = if merged.keys[..for_nulls].contains(&None) {
        Some(NullBuffer::new(BooleanBuffer::collect_bool(old.len(), |row| merged.keys[old_key(row)].is_some())))
    } else {
        chunk.nulls().filter(|_| merged.keys[for_nulls].is_none()).cloned()
    };
    Ok(Arc::new(DictionaryArray::try_new(PrimitiveArray::<N>::new(keys.into(), nulls), merged.categories.clone())?))
}
