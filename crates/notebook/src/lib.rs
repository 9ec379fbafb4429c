//! The files that people write, and the tables and reports that they take away.
//!
//! Everything here turns text into values or values into text. It opens no file and runs no query.

mod bisection_report;
mod declaration;
mod event_report;
mod html;
mod investigation;
pub mod markdown;
mod number_format;
mod plot;
mod report;
mod review;
mod saved_query;
mod table;
mod values;
mod verdict_report;

pub use investigation::{Cell, FindingRef, Hidden, Investigation, unread_cells};
pub use number_format::{ColumnFormats, NumberFormat};
pub use plot::{
    ChartSpec, DrawnChart, DrawnFrame, KeptFrame, Mark, draw_chart, draw_chart_with, draw_heat_map,
    finding_svg, flame_svg, heat_map_svg, test_trend_svg, trend_svg,
};
pub use report::{Excerpt, Report};
pub use saved_query::SavedQuery;
pub use table::{EXCEL_MARK, TableFormat, write_failed};
pub use values::{ProseValue, ValueSource, with_cell_renamed, with_values};
pub use verdict_report::{ReportedEvent, VerdictReport};
