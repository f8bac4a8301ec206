//! The frame that every chart shares: margins, grid and tick labels.

use std::convert::Infallible;
use std::ops::Range;

use plotters::coord::cartesian::Cartesian2d;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Axis;
use super::backend::{Canvas, Svg, text_width};

pub const THIRD_WIDTH: u32 = 360;
pub const HALF_WIDTH: u32 = 540;
pub const FULL_WIDTH: u32 = 1_120;

pub type Drawing<T = ()> = Result<T, DrawingAreaErrorKind<Infallible>>;

pub struct Plot<'a> {
    pub canvas: &'a Canvas,
    pub area: DrawingArea<&'a Canvas, Cartesian2d<Axis, Axis>>,
}

/// A stretch of time to mark.
pub struct Mark {
    pub time_ns: Range<u64>,
    pub label: String,
}

pub struct Frame {
    pub size: (u32, u32),
    pub x: Axis,
    pub y: Axis,
    pub top: u32,
    pub least_left: u32,
    pub least_right: u32,
}

impl Frame {
    pub fn new(size: (u32, u32), x: Axis, y: Axis) -> Self {
        Self {
            size,
            x,
            y,
            top: 22,
            least_left: 0,
            least_right: 0,
        }
    }

    pub fn draw(self, description: &str, contents: impl FnOnce(&Plot<'_>) -> Drawing) -> Svg {
        let canvas = Canvas::new(self.size);
        // The canvas cannot fail, so only a layout with no room could, and that leaves the chart empty.
        let plot_x = self.draw_on(&canvas, contents).unwrap_or_default();
        canvas.finish(description, plot_x)
    }

    /// Returns the pixels between the left and the right margin.
    fn draw_on(
        self,
        canvas: &Canvas,
        contents: impl FnOnce(&Plot<'_>) -> Drawing,
    ) -> Drawing<Range<i32>> {
        let widest = |axis: &Axis| {
            axis.ticks
                .iter()
                .map(|(_, label)| text_width(label))
                .max()
                .unwrap_or(0)
        };
        let overhang = widest(&self.x) / 2 + 4;
        let root = canvas.into_drawing_area();
        let mut chart = ChartBuilder::on(&root)
            .margin_top(self.top)
            .margin_right(overhang.max(self.least_right))
            .x_label_area_size(24)
            .y_label_area_size((widest(&self.y) + 14).max(overhang).max(self.least_left))
            .build_cartesian_2d(self.x, self.y)?;
        chart
            .configure_mesh()
            .bold_line_style(canvas.class("grid"))
            .axis_style(canvas.class("axis"))
            .label_style(font(canvas.class("tick")))
            .set_all_tick_mark_size(4)
            .draw()?;
        contents(&Plot {
            canvas,
            area: chart.plotting_area().clone(),
        })?;
        Ok(chart.plotting_area().get_pixel_range().0)
    }
}

fn font(paint: RGBColor) -> TextStyle<'static> {
    TextStyle {
        color: paint.to_backend_color(),
        ..TextStyle::from(("sans-serif", 12))
    }
}

impl Plot<'_> {
    pub fn rectangle(&self, corners: [(f64, f64); 2], class: &str, tooltip: String) -> Drawing {
        self.area.draw(&Rectangle::new(
            corners,
            self.canvas.class_with_tooltip(class, tooltip).filled(),
        ))
    }

    pub fn rectangles(
        &self,
        all: impl IntoIterator<Item = [(f64, f64); 2]>,
        class: &str,
    ) -> Drawing {
        let style = self.canvas.class(class).filled();
        all.into_iter()
            .try_for_each(|corners| self.area.draw(&Rectangle::new(corners, style)))
    }

    /// The full height between two values of x: a target for the pointer, or a mark on a stretch of time.
    pub fn column(&self, from: f64, to: f64, class: &str, tooltip: String) -> Drawing {
        let y = self.area.get_y_range();
        self.rectangle([(from, y.start), (to, y.end)], class, tooltip)
    }

    pub fn line(&self, points: Vec<(f64, f64)>, class: &str) -> Drawing {
        self.area
            .draw(&PathElement::new(points, self.canvas.class(class)))
    }

    pub fn dot(&self, at: (f64, f64), radius: i32, class: &str, tooltip: String) -> Drawing {
        self.area.draw(&Circle::new(
            at,
            radius,
            self.canvas.class_with_tooltip(class, tooltip).filled(),
        ))
    }

    /// `offset` is in pixels.
    pub fn label(
        &self,
        text: &str,
        at: (f64, f64),
        offset: (i32, i32),
        align: HPos,
        class: &str,
    ) -> Drawing {
        let style = font(self.canvas.class(class)).pos(Pos::new(align, VPos::Center));
        self.area
            .draw(&(EmptyElement::at(at) + Text::new(text.to_owned(), offset, style)))
    }

    /// `marks` are in the order of time.
    pub fn mark_times(&self, marks: &[Mark]) -> Drawing {
        for Mark { time_ns, .. } in marks {
            self.column(
                time_ns.start as f64,
                time_ns.end as f64,
                "incident",
                String::new(),
            )?;
        }
        self.labels_along_the_top(
            marks
                .iter()
                .map(|mark| (mark.time_ns.start as f64, mark.label.clone())),
        )
    }

    /// From left to right. One that would run into the one before is left out.
    pub fn labels_along_the_top(&self, labels: impl Iterator<Item = (f64, String)>) -> Drawing {
        let top = self.area.get_y_range().end;
        let right = self.area.get_pixel_range().0.end;
        let mut free_from = i32::MIN;
        for (x, label) in labels {
            let (left, width) = (self.pixel((x, top)).0, text_width(&label) as i32);
            let shift = (right - left - width).min(0);
            if left + shift >= free_from {
                self.label(&label, (x, top), (shift, -10), HPos::Left, "alert")?;
                free_from = left + shift + width;
            }
        }
        Ok(())
    }

    pub fn pixel(&self, at: (f64, f64)) -> (i32, i32) {
        self.area.map_coordinate(&at)
    }
}
