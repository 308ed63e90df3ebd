//! The ratios against peers as an SVG picture: a dot for each job and a bar at each group's geometric mean.

use crate::report::{Row, by_group, geometric_mean};
use std::fmt::{self, Write};

const LABELS: f64 = 130.0;
const PANEL: f64 = 330.0;
const GAP: f64 = 40.0;
const TOP: f64 = 36.0;
const LINE: f64 = 34.0;
const TICKS: [f64; 8] = [0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0];

pub(crate) fn draw(rows: &[Row]) -> Result<String, fmt::Error> {
    let groups = by_group(rows);
    let bottom = TOP + LINE * groups.len() as f64;
    let (width, height) = (LABELS + 2.0 * (PANEL + GAP), bottom + 28.0);
    let mut svg = String::new();
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="13">"#
    )?;
    writeln!(svg, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    let middle = |line: usize| TOP + LINE * (line as f64 + 0.5);
    for (line, (name, _)) in groups.iter().enumerate() {
        writeln!(svg, r#"<text x="8" y="{}">{name}</text>"#, middle(line) + 4.0)?;
    }
    for (column, title) in
        ["The fastest peer's time, over reglue's", "The leanest peer's memory, over reglue's"]
            .iter()
            .enumerate()
    {
        let left = LABELS + column as f64 * (PANEL + GAP);
        let all = groups.iter().flat_map(|(_, ratios)| ratios).map(|pair| pair[column]);
        let (least, most) =
            all.fold((TICKS[0], 10.0), |(least, most), ratio| (ratio.min(least), ratio.max(most)));
        let x = |ratio: f64| (left + PANEL * (ratio / least).ln() / (most / least).ln()).round();
        writeln!(svg, r#"<text x="{left}" y="20" font-weight="bold">{title}</text>"#)?;
        for tick in TICKS.into_iter().filter(|&tick| tick <= most) {
            let colour = if tick == 1.0 { "black" } else { "gainsboro" };
            writeln!(svg, r#"<path d="M{} {TOP}V{bottom}" stroke="{colour}"/>"#, x(tick))?;
            writeln!(
                svg,
                r#"<text x="{}" y="{}" text-anchor="middle">{tick}×</text>"#,
                x(tick),
                bottom + 18.0
            )?;
        }
        for (line, (_, ratios)) in groups.iter().enumerate() {
            for (position, pair) in ratios.iter().enumerate() {
                let y = middle(line) + 4.0 * (position % 5) as f64 - 8.0;
                writeln!(
                    svg,
                    r#"<circle cx="{}" cy="{y}" r="3.5" fill="steelblue" opacity="0.6"/>"#,
                    x(pair[column])
                )?;
            }
            let mean = x(geometric_mean(ratios, column));
            writeln!(
                svg,
                r#"<path d="M{mean} {}v26" stroke="firebrick" stroke-width="3"/>"#,
                middle(line) - 13.0
            )?;
        }
    }
    Ok(svg + "</svg>\n")
}
