//! OpenLineage run, job and dataset events as they are written, with the facets that are used.

use serde::Deserialize;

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

impl Event<'_> {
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
        pub field: Scalar<'a>,
        pub transformations: List<Transformation<'a>>,
    }
    "a transformation" Transformation {
        #[serde(rename = "type")]
        pub kind: Scalar<'a>,
        pub subtype: Scalar<'a>,
    }
}

/// Producers differ in the case of the specification's words.
pub fn is_word(value: &Scalar<'_>, word: &str) -> bool {
    value
        .as_text()
        .is_some_and(|text| text.eq_ignore_ascii_case(word))
}
