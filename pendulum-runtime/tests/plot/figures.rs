//! Data lands where the axes say.

use std::f64::consts::TAU;

use base64::prelude::{BASE64_STANDARD, Engine};
use pendulum_runtime::plot::{Color, Figure, HeatMap, Marker, Series};

use crate::picture::{Picture, assert_dots, texts};

const COLORS: [Color; 4] = [Color::BLUE, Color::RED, Color::GREEN, Color::ORANGE];

fn centres_of_marks(figure: Figure, points: [[f64; 2]; 3]) -> [[f64; 2]; 3] {
    let marks = points.map(|point| Series::marks([point], Marker::Circle));
    let picture = Picture::of(&marks.into_iter().fold(figure, Figure::with));
    [0, 1, 2].map(|index| picture.centre(COLORS[index]))
}

#[test]
fn linear_axes_run_right_and_up_in_proportion() {
    let [a, b, c] = centres_of_marks(Figure::new(), [[-1.0, 10.0], [0.0, 40.0], [3.0, 50.0]]);
    assert!(c[0] > a[0] && c[1] < a[1], "{a:?} to {c:?}");
    assert_dots(b[0], a[0] + 0.25 * (c[0] - a[0]));
    assert_dots(b[1], a[1] + 0.75 * (c[1] - a[1]));
}

#[test]
fn logarithmic_axes_space_decades_evenly() {
    let figure = Figure::new().x_log().y_log();
    let [a, b, c] = centres_of_marks(figure, [[0.1, 1e-12], [1.0, 1e-3], [1000.0, 1.0]]);
    assert_dots(b[0], a[0] + 0.25 * (c[0] - a[0]));
    assert_dots(b[1], a[1] + 0.75 * (c[1] - a[1]));
}

#[test]
fn a_backward_range_turns_its_axis_over() {
    let [a, _, c] =
        centres_of_marks(Figure::new().x_range(4.0, 0.0), [[1.0; 2], [2.0; 2], [3.0; 2]]);
    assert!(c[0] < a[0], "{a:?} to {c:?}");
}

#[test]
fn a_circle_is_round_with_equal_aspect() {
    let circle = (0..=200).map(|i| (TAU * f64::from(i) / 200.0).sin_cos());
    let free = Figure::new().with(Series::line(circle)).equal_aspect().size(600, 300);
    for figure in [free.clone(), free.x_range(-1.1, 1.1).y_range(-3.0, 3.0)] {
        let [low, high] = Picture::of(&figure).bounds(Color::BLUE);
        assert_dots(high[0] - low[0], high[1] - low[1]);
    }
}

#[test]
fn ticks_are_round_numbers_with_true_minus_signs_and_powers() {
    let figure = Figure::new().x_range(-0.3, 0.3).y_range(1e-12, 1e-8).y_log();
    let expected = "−0.3 −0.2 −0.1 0.0 0.1 0.2 0.3 10⁻¹² 10⁻¹¹ 10⁻¹⁰ 10⁻⁹ 10⁻⁸";
    assert_eq!(texts(&figure.to_svg().unwrap()).join(" "), expected);
}

#[test]
fn a_narrow_axis_has_more_than_one_label() {
    let figure = Figure::new().x_range(-0.39, 0.39).y_range(1.0, 3.0).size(220, 140);
    assert_eq!(texts(&figure.to_svg().unwrap())[..3], ["−0.2", "0.0", "0.2"]);
}

#[test]
fn an_overlay_adds_its_series_and_not_its_labels() {
    let other = Figure::new().x_label("theirs").with(Series::horizontal(1.0).label("added"));
    let svg = Figure::new().x_label("ours").overlay(other).to_svg().unwrap();
    let shown = ["ours", "added", "theirs"].map(|text| svg.contains(&format!(">{text}<")));
    assert_eq!(shown, [true, true, false]);
}

#[test]
fn a_line_breaks_at_nan_and_a_dashed_line_has_gaps() {
    let gaps = |series: Series| {
        let mut xs: Vec<_> = Picture::of(&Figure::new().with(series))
            .find(Color::BLUE)
            .iter()
            .map(|p| p[0])
            .collect();
        xs.sort_by(f64::total_cmp);
        xs.windows(2).filter(|pair| pair[1] - pair[0] > 1.5).count()
    };
    let through = |middle| Series::line((0..5).map(f64::from).zip([1.0, 1.0, middle, 1.0, 1.0]));
    assert_eq!(gaps(through(1.0)), 0);
    assert_eq!(gaps(through(f64::NAN)), 1);
    assert!(gaps(through(1.0).dashed()) > 20);
}

#[test]
fn a_line_is_cut_at_the_frame() {
    let picture = |end: f64| {
        let line = Series::line([(-end, -end), (end, end)]);
        Picture::of(&Figure::new().with(line).x_range(-1.0, 1.0).y_range(-1.0, 1.0))
    };
    let [exact, long] = [1.0, 1e6].map(|end| picture(end).bounds(Color::BLUE));
    for (exact, long) in exact.as_flattened().iter().zip(long.as_flattened()) {
        assert_dots(*long, *exact);
    }
}

#[test]
fn a_legend_hides_no_data() {
    // A rising line leaves two corners free, and a dense zigzag none.
    let rising = Series::line([(0.0, 0.0), (1.0, 1.0)]);
    let zigzag = Series::line((0..60).map(|i| (f64::from(i), f64::from(i % 2))));
    for data in [rising, zigzag] {
        let plain = Figure::new().with(data).title("data");
        let key = Series::marks([(f64::NAN, 0.0)], Marker::Square).color(Color::RED).label("key");
        let (without, with) = (Picture::of(&plain), Picture::of(&plain.with(key)));
        let above = with.bounds(Color::RED)[1][1] < with.bounds(Color::BLUE)[0][1];
        assert!(above || with.find(Color::BLUE) == without.find(Color::BLUE));
    }
}

#[test]
fn series_with_one_label_share_an_entry_and_a_colour() {
    let piece = |y| Series::line([(0.0, y), (1.0, y)]).label("stable");
    let figure = Figure::new().with(piece(0.0)).with(piece(1.0));
    assert_eq!(figure.to_svg().unwrap().matches(">stable<").count(), 1);
    assert!(Picture::of(&figure).find(Color::RED).is_empty());
}

#[test]
fn stacked_frames_line_up_whatever_their_labels() {
    let panel =
        |top, color| Figure::new().with(Series::line([(0.0, 0.0), (1.0, top)]).color(color));
    let panels = [panel(1.0, Color::BLUE), panel(1e-9, Color::RED).y_label("error")];
    let picture = Picture::of(&Figure::grid(1, panels));
    let [upper, lower] = [Color::BLUE, Color::RED].map(|color| picture.bounds(color));
    assert_dots(upper[0][0], lower[0][0]);
    assert_dots(upper[1][0], lower[1][0]);
    assert!(upper[1][1] < lower[0][1]);
}

#[test]
fn heat_map_cells_run_along_x_from_the_first_corner() {
    for x in [(0.0, 1.0), (1.0, 0.0)] {
        for y in [(0.0, 1.0), (1.0, 0.0)] {
            let map = HeatMap::categories(x, y, 2, 0..4, COLORS.map(|color| ("", color)));
            let mark = Series::marks([(x.1, y.0)], Marker::Circle).color(Color::PURPLE);
            let picture = Picture::of(&Figure::new().heat_map(map).with(mark).size(200, 200));
            let (cell, mark) = (picture.centre(COLORS[1]), picture.centre(Color::PURPLE));
            assert_dots(cell[0], mark[0]);
            assert_dots(cell[1], mark[1]);
        }
    }
}

#[test]
fn the_legend_names_only_the_categories_that_occur() {
    let names = [("stable", Color::SKY), ("flutter", Color::RED), ("divergence", Color::GREEN)];
    let map = HeatMap::categories((0.0, 1.0), (0.0, 1.0), 2, [0, 0, 2, 7], names);
    let svg = Figure::new().heat_map(map).to_svg().unwrap();
    assert_eq!(names.map(|(name, _)| texts(&svg).contains(&name)), [true, false, true]);
}

#[test]
fn a_large_heat_map_is_one_image_with_every_cell() {
    let values = (0..1024 * 1024).map(|i| if i == 1 { f64::NAN } else { f64::from(i) });
    let map = HeatMap::new((0.0, 1.0), (0.0, 1.0), 1024, values);
    let svg = Figure::new().heat_map(map).to_svg().unwrap();
    let data = svg.split("image/png;base64,").nth(1).unwrap().split('"').next().unwrap();
    let image = Picture::from_png(&BASE64_STANDARD.decode(data).unwrap());
    assert_eq!((image.width, image.dots.len()), (1024, 1024 * 1024));
    // The ends of viridis are #440154 and #fde725.
    assert_eq!(image.dots[1023 * 1024..][..2], [[0x44, 0x01, 0x54], [255; 3]]);
    assert_eq!(image.dots[1023], [0xfd, 0xe7, 0x25]);
}

#[test]
fn one_outlier_shows_beside_a_hundred_thousand_points() {
    let cloud = (0..100_000).map(|i| ((f64::from(i) * 0.7).sin(), f64::from(i).cos()));
    let cloud = Series::points(cloud.chain([(9.0, 0.0)])).width(2.0);
    let ring = Series::marks([(9.0, 0.5)], Marker::Ring);
    let picture = Picture::of(&Figure::new().with(cloud).with(ring));
    assert_dots(picture.bounds(Color::BLUE)[1][0], picture.centre(Color::RED)[0] + 1.0);
}

#[test]
fn the_font_has_the_signs_of_mechanics() {
    let titled = |text: char| Picture::of(&Figure::new().title(text).size(100, 100));
    let missing = titled('\u{4e00}');
    for sign in "θωλπΔ−×⁻¹⁰₀₉\u{307}é".chars() {
        assert!(titled(sign) != missing && titled(sign) != titled(' '), "{sign} is not drawn");
    }
}
