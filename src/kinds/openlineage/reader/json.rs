//! OpenLineage run, job and dataset events as they are written, with the facets that are used.

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

use crate::formats::{Entries, List, Scalar};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "an OpenLineage event")]
pub struct Event<'a> {
    #[serde(borrow)]
    pub event_time: Scalar<'a>,
    pub event_type: Scalar<'a>,
    #[serde(rename = "schemaURL")]
    pub schema_url: Scalar<'a>,
    pub run: Option<Run<'a>>,
    pub job: Option<Job<'a>>,
    pub dataset: Option<Dataset<'a>>,
    pub inputs: List<Dataset<'a>>,
    pub outputs: List<Dataset<'a>>,
}

impl<'a> Event<'a> {
    /// The specification has it on the job, and its drafts had it on the run.
    pub fn lineage_facets(&self) -> impl Iterator<Item = &JobLineage<'a>> {
        let of_job = self
            .job
            .as_ref()
            .and_then(|job| job.facets.as_ref()?.lineage.as_ref());
        let of_run = self
            .run
            .as_ref()
            .and_then(|run| run.facets.as_ref()?.lineage.as_ref());
        of_job.into_iter().chain(of_run)
    }

    pub fn is_openlineage(&self) -> bool {
        let has_schema = self
            .schema_url
            .as_text()
            .is_some_and(|url| url.contains("OpenLineage.json"));
        let has_subject = self.job.is_some() || self.dataset.is_some() || self.run.is_some();
        let has_time_or_type =
            self.event_time != Scalar::Missing || self.event_type != Scalar::Missing;
        has_schema || (has_subject && has_time_or_type)
    }
}

/// Declares structs, each after what an error calls it. Any key may be missing, and unknown ones are passed over.
macro_rules! objects {
    ($($what:literal $name:ident { $($(#[$note:meta])* pub $field:ident: $type:ty,)* })*) => {$(
        #[derive(Default, Deserialize, Hash)]
        #[serde(rename_all = "camelCase", default, expecting = $what, bound(deserialize = "'de: 'a"))]
        pub struct $name<'a> { $($(#[$note])* pub $field: $type),* }
    )*};
}

objects! {
    "a run" Run {
        pub run_id: Scalar<'a>,
        pub facets: Option<RunFacets<'a>>,
    }
    "a run's facets" RunFacets {
        pub parent: Option<Parent<'a>>,
        pub parent_run: Option<Parent<'a>>,
        pub error_message: Option<ErrorMessage<'a>>,
        #[serde(deserialize_with = "if_it_fits")]
        pub lineage: Option<JobLineage<'a>>,
    }
    "a parent facet" Parent {
        pub run: Option<ParentRun<'a>>,
    }
    "a parent run" ParentRun {
        pub run_id: Scalar<'a>,
    }
    "an error facet" ErrorMessage {
        pub message: Scalar<'a>,
    }
    "a job" Job {
        pub namespace: Scalar<'a>,
        pub name: Scalar<'a>,
        pub facets: Option<JobFacets<'a>>,
    }
    "a job's facets" JobFacets {
        pub sql: Option<SqlFacet<'a>>,
        #[serde(deserialize_with = "if_it_fits")]
        pub lineage: Option<JobLineage<'a>>,
    }
    "an SQL facet" SqlFacet {
        pub query: Scalar<'a>,
        pub dialect: Scalar<'a>,
    }
    "a dataset" Dataset {
        pub namespace: Scalar<'a>,
        pub name: Scalar<'a>,
        pub facets: Option<DatasetFacets<'a>>,
        pub output_facets: Option<DatasetFacets<'a>>,
    }
    "a dataset's facets" DatasetFacets {
        pub schema: Option<SchemaFacet<'a>>,
        pub column_lineage: Option<ColumnLineage<'a>>,
        #[serde(deserialize_with = "if_it_fits")]
        pub lineage: Option<LineageEntry<'a>>,
        #[serde(deserialize_with = "if_it_fits")]
        pub symlinks: Option<Symlinks<'a>>,
    }
    "a symlinks facet" Symlinks {
        pub identifiers: List<Symlink<'a>>,
    }
    "a symlink" Symlink {
        pub namespace: Scalar<'a>,
        pub name: Scalar<'a>,
        #[serde(rename = "type")]
        pub kind: Scalar<'a>,
    }
    "a lineage facet" JobLineage {
        pub entries: Option<List<LineageEntry<'a>>>,
    }
    "a dataset or a job, with what feeds it" LineageEntry {
        pub namespace: Scalar<'a>,
        pub name: Scalar<'a>,
        #[serde(rename = "type")]
        pub kind: Scalar<'a>,
        pub inputs: Option<List<InputField<'a>>>,
        pub fields: Option<Entries<'a, LineageField<'a>>>,
    }
    "a field's lineage" LineageField {
        pub inputs: List<InputField<'a>>,
    }
    "a schema facet" SchemaFacet {
        pub fields: List<SchemaField<'a>>,
    }
    "a schema's field" SchemaField {
        pub name: Scalar<'a>,
    }
    "a column lineage facet" ColumnLineage {
        pub fields: Option<Entries<'a, OutputField<'a>>>,
        pub dataset: List<InputField<'a>>,
    }
    "a column's lineage" OutputField {
        pub input_fields: List<InputField<'a>>,
        pub transformation_type: Scalar<'a>,
    }
    "an input field" InputField {
        pub namespace: Scalar<'a>,
        pub name: Scalar<'a>,
        #[serde(rename = "type")]
        pub kind: Scalar<'a>,
        pub field: Scalar<'a>,
        pub transformations: List<Transformation<'a>>,
    }
    "a transformation" Transformation {
        #[serde(rename = "type")]
        pub kind: Scalar<'a>,
        pub subtype: Scalar<'a>,
    }
}

/// Anyone may have a facet of their own under a name that the specification took later. It must not cost the event.
fn if_it_fits<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    facet: D,
) -> Result<Option<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Facet<T> {
        Fits(T),
        Other(IgnoredAny),
    }
    Ok(match Facet::deserialize(facet)? {
        Facet::Fits(facet) => Some(facet),
        Facet::Other(_) => None,
    })
}

/// Producers differ in the case of the specification's words.
pub fn is_word(value: &Scalar<'_>, word: &str) -> bool {
    value
        .as_text()
        .is_some_and(|text| text.eq_ignore_ascii_case(word))
}
