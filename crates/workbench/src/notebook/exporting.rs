//! An investigation as files: Markdown, HTML, or a table for each named cell.

use std::path::{Path, PathBuf};

use driftbook_model::{Error, ErrorKind, Result, Work};
use driftbook_notebook::{Hidden, Report};
use serde::Serialize;
use ts_rs::TS;

use super::{Shown, is_fatal, reading::Reading};
use crate::{OpenInvestigation, Workbench, workspace::files};

#[derive(Clone, Copy, Debug, Default)]
pub struct ReportOptions {
    /// To fit a GitHub comment.
    pub is_short: bool,
    /// For a folder of tables.
    pub as_parquet: bool,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Exported {
    pub files: Vec<PathBuf>,
    /// Cells that could not be shown. A report says so in their place.
    pub failures: Vec<Error>,
}

impl Workbench {
    pub(super) fn check_target(&self, open: &OpenInvestigation, to: &Path) -> Result<()> {
        let [to_file, own, others] = [to, &open.path, &self.workspace.investigations_folder()]
            .map(|path| path.canonicalize().ok());
        let is_markdown = to.extension().is_some_and(|extension| extension == "md");
        if to_file.is_some_and(|to| {
            Some(&to) == own.as_ref()
                || is_markdown && others.is_some_and(|folder| to.starts_with(folder))
        }) {
            return Err(Error::input(format!(
                "{} is an investigation, which this would overwrite",
                to.display()
            ))
            .help("export to another file"));
        }
        Ok(())
    }

    /// `to` is a Markdown or an HTML file, a bundle, or a folder that gets a file for each named cell.
    pub fn export_investigation(
        &self,
        open: &OpenInvestigation,
        to: &Path,
        options: ReportOptions,
        work: &Work,
    ) -> Result<Exported> {
        self.check_target(open, to)?;
        let reading = Reading::new(self, &open.investigation, work);
        let extension = to.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        let stem = files::slug(&to.file_stem().unwrap_or_default().to_string_lossy(), "-");
        let (report, failures) = match extension.as_deref().filter(|_| !to.is_dir()) {
            Some("md" | "markdown" | "html" | "htm") => reading.report(
                open,
                if options.is_short { Report::short() } else { Report::with_pictures(&stem) },
            )?,
            Some("driftbook") => return self.pack(open, to, work),
            None => {
                return self.write_cells(
                    &reading,
                    open,
                    to,
                    if options.as_parquet { "parquet" } else { "csv" },
                );
            }
            Some(other) => {
                return Err(Error::input(format!(
                    "an investigation cannot be exported as .{other}"
                ))
                .help("name a .md or .html file, or a folder for a table per named cell"));
            }
        };
        let mut written = vec![to.to_owned()];
        if extension.is_some_and(|extension| extension.starts_with("htm")) {
            files::replace(to, &report.into_html(&open.investigation.title))?;
        } else {
            for picture in report.pictures() {
                written.push(to.with_file_name(&picture.file));
                files::replace(&to.with_file_name(&picture.file), &picture.svg)?;
            }
            files::replace(to, &report.into_text())?;
        }
        Ok(Exported { files: written, failures })
    }

    fn write_cells(
        &self,
        reading: &Reading,
        open: &OpenInvestigation,
        folder: &Path,
        extension: &str,
    ) -> Result<Exported> {
        let failures = (0..reading.cells.len()).flat_map(|index| reading.unread(open, index));
        let mut exported = Exported { files: Vec::new(), failures: failures.collect() };
        let shown = reading.runnable().filter(|at| reading.cells[*at].hidden() != Ok(Hidden::All));
        for (index, name) in shown.filter_map(|index| Some((index, reading.cells[index].name()?))) {
            let write = || {
                let (path, result) =
                    (files::named(folder, name, extension)?, reading.current(index)?);
                match (&result.shown, &result.stale) {
                    (Shown::Table { answer }, stale)
                        if stale.is_none() || self.allows_stale && !result.is_pinned =>
                    {
                        let answer = reading.arranged(&reading.cells[index], answer)?;
                        self.write_result(&answer.result, &path, reading.work).map(|()| path)
                    }
                    (_, Some(why)) if result.is_pinned => {
                        Err(Error::input(format!("a table cannot say that it is stale. {why}"))
                            .help("unpin the cell, or export a report"))
                    }
                    _ => Err(Error::new(ErrorKind::Approval, "it reads a result that is stale")),
                }
            };
            match write() {
                Ok(path) => exported.files.push(path),
                Err(error) if is_fatal(&error) => {
                    return Err(error);
                }
                Err(error) => exported.failures.push(reading.in_cell(error, open, index)),
            }
        }
        if exported.files.is_empty() && exported.failures.is_empty() {
            return Err(Error::input(format!(
                "{} has no named SQL cell that is not hidden",
                open.path.display()
            ))
            .help("name one, as in ```sql name=slowest"));
        }
        Ok(exported)
    }
}
