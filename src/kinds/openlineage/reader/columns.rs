//! The column lineage facet to edges.

use std::sync::Arc;

use super::event::EventError;
use super::facts::{dataset_name, identifier};
use super::json::{Dataset, InputField, Transformation, is_word};
use crate::model::{ColumnEdge, Name, Usage};

const SUBTYPES: [(&str, Usage); 9] = [
    ("IDENTITY", Usage::Identity),
    ("TRANSFORMATION", Usage::Transformation),
    ("AGGREGATION", Usage::Aggregation),
    ("JOIN", Usage::Join),
    ("FILTER", Usage::Filter),
    ("GROUP_BY", Usage::Grouping),
    ("SORT", Usage::Sort),
    ("WINDOW", Usage::Window),
    ("CONDITIONAL", Usage::Conditional),
];

/// What some input fields feed: one column of a dataset, or the dataset as a whole.
pub struct Target<'a> {
    pub job: &'a Name,
    pub dataset: &'a Name,
    pub column: Option<Arc<str>>,
    /// For an input that does not say how it is used.
    pub default_usage: Usage,
}

pub fn add_column_edges(
    output: &Dataset<'_>,
    job: &Name,
    edges: &mut Vec<ColumnEdge>,
) -> Result<(), EventError> {
    // It belongs among the facets, but the Python client's third argument is the output facets.
    let mut facets = output.facets.iter().chain(&output.output_facets);
    let Some(facet) = facets.find_map(|facets| facets.column_lineage.as_ref()) else {
        return Ok(());
    };
    let dataset = &dataset_name(&output.namespace, &output.name)?;
    for (column, field) in facet.fields.iter().flat_map(|fields| &fields.0) {
        let default_usage = if is_word(&field.transformation_type, "IDENTITY") {
            Usage::Identity
        } else {
            Usage::Direct
        };
        let column = Some(identifier(column, "a column's name")?);
        let target = Target {
            job,
            dataset,
            column,
            default_usage,
        };
        target.add_edges(&*field.input_fields, edges)?;
    }
    let whole = Target {
        job,
        dataset,
        column: None,
        default_usage: Usage::Indirect,
    };
    whole.add_edges(&*facet.dataset, edges)
}

impl Target<'_> {
    pub fn add_edges<'f>(
        &self,
        inputs: impl IntoIterator<Item = &'f InputField<'f>>,
        edges: &mut Vec<ColumnEdge>,
    ) -> Result<(), EventError> {
        for input in inputs {
            let from = dataset_name(&input.namespace, &input.name)?;
            let from_column = identifier(&input.field, "an input field")?;
            let mut usages: Vec<Usage> = input
                .transformations
                .iter()
                .map(usage)
                .filter(|usage| self.default_usage.is_direct() || !usage.is_direct())
                .collect();
            if usages.is_empty() {
                usages.push(self.default_usage);
            }
            edges.extend(usages.into_iter().map(|usage| ColumnEdge {
                to: self.dataset.clone(),
                to_column: self.column.clone(),
                from: from.clone(),
                from_column: from_column.clone(),
                usage,
                job: self.job.clone(),
            }));
        }
        Ok(())
    }
}

fn usage(transformation: &Transformation<'_>) -> Usage {
    let is_direct = !is_word(&transformation.kind, "INDIRECT");
    let named = SUBTYPES
        .into_iter()
        .find(|(name, _)| is_word(&transformation.subtype, name));
    match named {
        Some((_, usage)) if usage.is_direct() == is_direct => usage,
        _ if is_direct => Usage::Direct,
        _ => Usage::Indirect,
    }
}
