//! Decides what each reference in a script stands for.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use super::error::{Located, ScriptFault};
use super::expand::{Reference, references, unknown};
use super::param::{Param, Part, built_in};
use super::variables::{Assignments, unprefixed};
use super::{MAX_PARAM_BYTES, MAX_SCRIPT_BYTES};

/// At most this many wrong references are reported for one script.
const MAX_ERRORS: usize = 20;

#[derive(Default)]
pub(super) struct Bindings {
    /// The declared parameters that the script uses.
    pub params: BTreeMap<String, Param>,
    /// Hive's variables, each by the name that refers to it.
    pub variables: BTreeMap<String, Param>,
    pub faults: Vec<Located>,
}

impl Bindings {
    pub fn of<'p>(text: &str, declared: &dyn Fn(&str) -> Option<&'p Param>) -> Self {
        let (mut bindings, mut seen, mut value_bytes) = (Self::default(), BTreeSet::new(), 0);
        let assignments = LazyCell::new(|| Assignments::of(text));
        for reference in references(text) {
            match reference {
                Ok(Reference { bytes, name: Some(name) }) if seen.insert(name) => {
                    let assigned = || {
                        let value = assignments.value_for(name, bytes.start)?;
                        Ok(value.map(|value| &text[value]))
                    };
                    match bindings.bind(name, declared, assigned) {
                        Ok(size) => value_bytes += size,
                        Err(fault) => bindings.faults.push((bytes.start, fault)),
                    }
                }
                Ok(_) => {}
                Err(found) => bindings.faults.push(found),
            }
            if value_bytes > MAX_SCRIPT_BYTES {
                bindings.faults = vec![(0, ScriptFault::TooLarge)];
                break;
            }
            if bindings.faults.len() == MAX_ERRORS {
                break;
            }
        }
        bindings
    }

    /// Returns the size of the value that is kept. For a plain name a parameter wins over a
    /// variable, and for a name with a prefix the variable wins.
    fn bind<'p, 't>(
        &mut self,
        name: &str,
        declared: &dyn Fn(&str) -> Option<&'p Param>,
        assigned: impl FnOnce() -> Result<Option<&'t str>, ScriptFault>,
    ) -> Result<usize, ScriptFault> {
        let variable = unprefixed(name);
        let param_name = variable.unwrap_or(name);
        let declared = declared(param_name);
        let param = declared.or(built_in(param_name));
        if (variable.is_some() || param.is_none())
            && let Some(value) = assigned()?
        {
            let value = self.join(value).ok_or(ScriptFault::LongExpansion(MAX_PARAM_BYTES))?;
            let size = value.written_bytes();
            self.variables.insert(name.to_owned(), value);
            return Ok(size);
        }
        let param = param.ok_or_else(|| match variable {
            Some(variable) => {
                ScriptFault::UnsetVariable { written: name.into(), name: variable.into() }
            }
            None => unknown(name),
        })?;
        if let Some(error) = param.refusal() {
            let fault = Box::new(ScriptFault::StoredValue(error.clone()));
            return Err(ScriptFault::InValue(param_name.to_owned(), fault));
        }
        if variable.is_some() {
            self.variables.insert(name.to_owned(), param.clone());
        }
        let Some(param) = declared else { return Ok(0) };
        self.params.insert(param_name.to_owned(), param.clone());
        Ok(param.written_bytes())
    }

    /// Returns a SET's value as a parameter, or `None` if that is too long. The references in it
    /// come earlier in the script, so each is bound or reported already.
    fn join(&self, value: &str) -> Option<Param> {
        let (mut joined, mut copied) = (Param::default(), 0);
        for Reference { bytes, name } in references(value).flatten() {
            joined.push(Part::Text(value[copied..bytes.start].to_owned()));
            copied = bytes.end;
            let Some(name) = name else {
                joined.push(Part::Text("${".to_owned()));
                continue;
            };
            let param = self.variables.get(name).or(self.params.get(name)).or(built_in(name));
            param.into_iter().flat_map(Param::parts).for_each(|part| joined.push(part.clone()));
            if joined.written_bytes() > MAX_PARAM_BYTES {
                return None;
            }
        }
        joined.push(Part::Text(value[copied..].to_owned()));
        Some(joined)
    }
}
