//! What is known while a script is followed: its tables so far, its doubts, and how much work it has taken.

use std::collections::{BTreeMap, BTreeSet};

use sqlparser::ast::ObjectName;

use crate::catalog::{Access, Catalog};
use crate::cause::{Cause, excerpt};
use crate::name::closest;
use crate::relation::{NamedRelation, Sources, Unlisted, parts};
use crate::{Name, Schema, Script};

/// Of queries and columns worked out for one statement. A few lines of SQL can double them again and again.
const MOST_STEPS: usize = 500_000;

/// Follows the statements of one script. Each kind of clause adds its methods in its own file.
pub struct Resolver<'a> {
    pub script: &'a Script<'a>,
    pub catalog: &'a Catalog,
    /// The tables that the script has defined so far.
    pub defined: BTreeMap<Name, Schema>,
    temporary_tables: BTreeSet<String>,
    /// The one that the script has chosen with `USE`.
    pub database: Option<String>,
    /// The tables whose schemas it asked for.
    pub looked_up: BTreeSet<Name>,
    /// The common table expressions in sight, the innermost last.
    pub ctes: Vec<NamedRelation>,
    doubts: BTreeSet<Cause>,
    steps: usize,
}

impl<'a> Resolver<'a> {
    pub fn new(script: &'a Script<'a>, catalog: &'a Catalog) -> Self {
        Self {
            script,
            catalog,
            defined: BTreeMap::new(),
            temporary_tables: BTreeSet::new(),
            database: None,
            looked_up: BTreeSet::new(),
            ctes: Vec::new(),
            doubts: BTreeSet::new(),
            steps: 0,
        }
    }

    /// Returns the statement's doubts.
    pub fn end_statement(&mut self) -> BTreeSet<Cause> {
        self.ctes.clear();
        self.steps = 0;
        std::mem::take(&mut self.doubts)
    }

    pub fn doubt(&mut self, cause: Cause) {
        self.doubts.insert(cause);
    }

    pub fn or_doubt(&mut self, found: Result<Sources, Cause>) -> Sources {
        found.map_err(|cause| self.doubt(cause)).unwrap_or_default()
    }

    pub fn doubt_stars<'u>(&mut self, stars: impl IntoIterator<Item = &'u Unlisted>) {
        for star in stars {
            self.doubt(Cause::StarWithoutSchema(match star {
                Unlisted::Of(table) => table.name.clone(),
                Unlisted::Computed(_) => "a table function".into(),
            }));
        }
    }

    pub fn can_afford(&mut self, steps: usize) -> bool {
        self.steps += steps;
        if self.steps > MOST_STEPS {
            self.doubt(Cause::TooInvolved);
        }
        self.steps <= MOST_STEPS
    }

    pub fn dataset(&mut self, name: &ObjectName, access: Access) -> Option<Name> {
        if name.0.iter().any(|part| part.as_ident().is_none()) {
            self.doubt(Cause::ComputedTableName(excerpt(name)));
            return None;
        }
        let mut written = parts(name).join(".");
        if self.temporary_tables.contains(&written.to_lowercase()) {
            let namespace = format!("temporary in {}", self.script.job.name);
            return Some(Name::new(&namespace, &written.to_lowercase()));
        }
        if let Some(database) = &self.database
            && name.0.len() == 1
        {
            written = format!("{database}.{written}");
        }
        self.catalog
            .dataset(&written, self.script, access)
            .map_err(|cause| self.doubt(cause))
            .ok()
    }

    /// A temporary table is its job's own, unless an event names it.
    pub fn new_table(&mut self, name: &ObjectName, is_temporary: bool) -> Option<Name> {
        let written = parts(name).join(".").to_lowercase();
        if is_temporary && closest(&written, &self.script.outputs).is_empty() {
            self.temporary_tables.insert(written);
        }
        self.dataset(name, Access::Write)
    }

    pub fn schema(&mut self, table: &Name) -> Option<Schema> {
        if let Some(defined) = self.defined.get(table) {
            return Some(defined.clone());
        }
        self.looked_up.insert(table.clone());
        self.catalog.schema(table).cloned()
    }
}
