use proptest::prelude::*;

use super::{Costs, Grid, Marks};
use crate::testing::{at, seeded};

fn grid(text: &str, marks: Option<&str>) -> Result<Grid, String> {
    let marks = marks.map(str::parse::<Marks>).transpose()?;
    Grid::parse(text, marks.as_ref()).map(|(grid, _)| grid).map_err(|fault| fault.to_string())
}

fn rows(text: &str, marks: Option<&str>) -> Result<Vec<String>, String> {
    grid(text, marks).map(|grid| grid.rows("").unwrap())
}

fn costs(text: &str, shape: Option<(usize, usize)>) -> Result<Costs, String> {
    Costs::parse(text, shape).map(|(costs, _)| costs).map_err(|fault| fault.to_string())
}

/// Ways in which programs save a table of numbers.
fn saved_forms(table: &[Vec<i32>]) -> Vec<String> {
    let rows = |cell: &dyn Fn(&i32) -> String, gap: &str| -> Vec<String> {
        table.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>().join(gap)).collect()
    };
    let plain = |gap| rows(&i32::to_string, gap);
    let labelled = |gap: &'static str, first: usize| -> Vec<String> {
        (first..).zip(plain(gap)).map(|(label, row)| format!("{label}{gap}{row}")).collect()
    };
    let header = |label: &dyn Fn(usize) -> String, gap| {
        (0..table[0].len()).map(label).collect::<Vec<_>>().join(gap)
    };
    let letter = |column| char::from(b'a' + column as u8).to_string();
    let downward: Vec<_> = labelled(" ", 1).into_iter().rev().collect();
    vec![
        plain(";").join("\r\n"),
        format!("Level 2,,\n{} {}\n{}", table.len(), table[0].len(), plain(",").join(",\n")),
        rows(&|cell| format!("\"{cell}\""), ",").join("\n"),
        rows(&|cell| format!("{cell}.0"), "\t").join("\n"),
        rows(&|cell| format!("{:.18e}", f64::from(*cell)), " ").join("\n"),
        format!(",,{}", plain(",").join("\n,,")),
        format!(
            "2024-05-01T10:30,,\n,,{}\n,{}",
            header(&letter, ","),
            labelled(",", 1).join("\n,")
        ),
        format!("{table:?}"),
        format!("{table:#?}"),
        format!("My board\ngrid = np.array({table:?})\n"),
        format!("int grid[][9] = {{\n\t{{{}}},\n}};", plain(", ").join("},\n\t{")),
        format!("[[{}]]", rows(&|cell| format!("{cell}."), " ").join("]\n [")),
        format!("[{}]", plain(" ").join("; ")),
        format!("[{}]", plain(", ").join("]\n[")),
        format!(",{}\n{}", header(&|n| n.to_string(), ","), labelled(",", 0).join("\n")),
        format!(
            "\"\",{}\n{}",
            header(&|n| format!("\"V{}\"", n + 1), ","),
            labelled(",", 1).join("\n")
        ),
        format!("row\t{}\n{}", header(&letter, "\t"), labelled("\t", 1).join("\n")),
        format!("{}\n{}", header(&letter, ","), plain(",").join("\n")),
        format!("{}\n  {}", downward.join("\n"), header(&letter, " ")),
    ]
}

fn differs_in_one_place<T: PartialEq>(one: &[T], other: &[T]) -> bool {
    one.len() == other.len()
        && one.iter().zip(other).filter(|(one, other)| one != other).count() <= 1
}

fn any_table(cell: impl Strategy<Value = i32> + Clone) -> impl Strategy<Value = Vec<Vec<i32>>> {
    (3..13_usize).prop_flat_map(move |columns| {
        prop::collection::vec(prop::collection::vec(cell.clone(), columns), 3..13)
    })
}

/// It has a free square, and enough rows for their labels to be told from squares.
fn any_board() -> impl Strategy<Value = Vec<Vec<i32>>> {
    any_table(0..2).prop_map(|mut table| {
        table.push(vec![0; table[0].len()]);
        table
    })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_saved_form_gives_the_same_grid(table in any_board()) {
        let marks = |row: &Vec<i32>| row.iter().map(|&cell| if cell == 0 { '.' } else { '#' }).collect();
        let expected: Vec<String> = table.iter().map(marks).collect();
        for text in saved_forms(&table) {
            prop_assert_eq!(rows(&text, None), Ok(expected.clone()), "{}", text);
        }
    }

    #[test]
    fn every_saved_form_gives_the_same_costs(table in any_table(prop_oneof![1..10, 0..=1_000_000])) {
        let (rows, columns) = (table.len(), table[0].len());
        for text in saved_forms(&table) {
            for shape in [None, Some((rows, columns))] {
                prop_assert_eq!(costs(&text, shape), Ok(Costs { rows, columns, values: table.concat() }), "{}", text);
            }
        }
    }

    #[test]
    fn one_bad_cell_is_refused_in_every_form(mut table in any_table(0..2), row in 0..3_usize, column in 0..3_usize) {
        table[row][column] = -7;
        for text in saved_forms(&table) {
            prop_assert!(grid(&text, None).is_err() && costs(&text, None).is_err(), "{}", text);
        }
    }

    /// A slip may change the cell that it touches, and nothing else.
    #[test]
    fn a_damaged_file_is_refused_or_read_as_it_stands(
        table in any_board(),
        place in any::<prop::sample::Index>(),
        slip in prop::sample::select(&["", "?", "q", ",", ";", "\t", " ", "\n", "0", "7"]),
        replaces in any::<bool>(),
    ) {
        let marks = |row: &Vec<i32>| row.iter().map(|&cell| if cell == 0 { '.' } else { '#' }).collect();
        let clean: Vec<String> = table.iter().map(marks).collect();
        for mut text in saved_forms(&table).into_iter().chain([clean.join("\n")]) {
            let at = place.index(text.len());
            text.replace_range(at..at + usize::from(replaces), slip);
            if let Ok(found) = rows(&text, None) {
                prop_assert!(differs_in_one_place(&found.concat().into_bytes(), &clean.concat().into_bytes()), "{}", text);
                prop_assert_eq!(found.len(), clean.len(), "{}", text);
            }
            // A number in the corner makes the labels a row and a column of costs.
            let is_filled_in = at == 0 && text.starts_with(slip) && slip.parse::<u8>().is_ok();
            if let Some(found) = costs(&text, None).ok().filter(|_| !is_filled_in) {
                prop_assert!(differs_in_one_place(&found.values, &table.concat()), "{}", text);
                prop_assert_eq!(found.rows, table.len(), "{}", text);
            }
        }
    }

    #[test]
    fn a_mistyped_first_row_is_never_a_title(
        top in "[._#X]{0,3}S[._#X]{0,2}E[._#X]{1,3}",
        place in any::<prop::sample::Index>(),
        slip in prop::sample::select(&["", "?", "-", "2", "__"]),
        gap in prop::sample::select(&["", " ", ",", ";"]),
    ) {
        let mut cells: Vec<_> = top.matches(|_| true).collect();
        let free = vec!["."; cells.len()].join(gap);
        cells[place.index(top.len())] = slip;
        let text = format!("{}\n{free}\n{free}", cells.join(gap));
        prop_assert!(grid(&text, None).is_err(), "{}", text);
    }

    #[test]
    fn any_text_is_a_rectangle_or_a_short_error(text in "[.#01KST*2aé,;\t \"\\[\\]\n\n]{0,24}") {
        match rows(&text, None) {
            Ok(rows) => prop_assert!(crate::board::Board::from_grid(&rows).is_ok()),
            Err(problem) => prop_assert!(problem.len() < 300),
        }
        match costs(&text, None) {
            Ok(costs) => prop_assert!(!costs.values.is_empty() && costs.values.len() == costs.rows * costs.columns),
            Err(problem) => prop_assert!(problem.len() < 300),
        }
    }
}

#[test]
fn usual_and_named_marks_give_the_same_grid() {
    let expected = Grid {
        columns: 3,
        squares: b"..##..".into(),
        start: Some(at("A1")),
        targets: vec![at("C2")],
    };
    for (text, marks) in [
        ("S.#\n#.T", None),
        ("Test\nk_*\n*_h", None),
        ("S.@\n@.E", None),
        ("Week 10\nK.#\n#.T", None),
        ("| | | |\n| - | - | - |\n|K| |#|\n|#| |T|", None),
        ("K,,X\nX,,G", None),
        ("Maze,,\n2,3,\nK,,X\nX,,D", None),
        (";A;B;C\n1;K;;X\n2;X;;T", None),
        ("[\"S.#\", \"#.T\"]", None),
        ("[['S','.','#'],['#','.','T']]", None),
        ("2 3\n3 1 0\n2 1 4", Some("free=1,blocked=0/2,start=3,target=4")),
        ("10 0 -1\n-1 0 20", Some("blocked=-1,start=10,target=20")),
        ("AoO\nOob", Some("free=o,blocked=O,start=a,target=b")),
        ("♞·█\n█·T", Some("free=·,blocked=█,start=♞")),
        ("S #\n# T", Some("free= ")),
        ("My maze\nS.#\n# T", Some("free=./ ")),
        ("```text\nS.#\n#.T\n```", None),
        ("K,false,TRUE\ntrue,false,T", Some("free=false,blocked=true")),
    ] {
        assert_eq!(grid(text, marks).as_ref(), Ok(&expected), "{text}");
    }
}

#[test]
fn a_digit_among_blank_cells_is_a_mark_and_not_a_size() {
    let rows = |text, marks| rows(text, marks).unwrap();
    assert_eq!(rows(",1,\n,,1\n,,", None), [".#.", "..#", "..."]);
    assert_eq!(rows("3,3,\n,1,\n,,1\n,,", None), [".#.", "..#", "..."]);
    assert_eq!(rows(",2,,4\n,,,\n,,1,", Some("start=2,target=4")), ["....", "....", "..#."]);
}

#[test]
fn doubtful_grids_are_refused_at_their_first_bad_line() {
    for (text, marks, cause) in [
        ("S.T\n..T", None, "line 2: the marks on C1 and C2 could be targets or walls"),
        ("#.*\n...", None, "line 1: the single '*' could be a wall, the start or the target"),
        ("..?\n.?.\n?..", None, "line 1: square 3 is \"?\""),
        ("0,0;0,0\n0,0;1,0", None, "line 1: square 1 is \"0,0\"; use one delimiter"),
        ("0;0;0\n0,0,0", None, "line 1: square 1 is \"0;0;0\"; use one delimiter"),
        ("S_E_T\n.....", None, "line 1: the marks on C1 and E1"),
        ("x,y\n0,1\n1,1", None, "line 1: under this header each line is one square"),
        (".?.\n...\n?..", None, "line 1: square 2 is \"?\""),
        ("...\n...\n\n...\n?..", None, "line 5: square 1 is \"?\""),
        ("3 3\n...\n...\n...\nend", None, "line 5: square 2 is \"n\""),
        ("Maze,,\n,,\nK,,X", None, "line 2: this could be a row of free squares or a gap"),
        ("Start,,X\n,X,\n,,T", None, "line 1: square 1 is \"Start\""),
        ("0,0,0,checked\n0,0,1,\n1,0,0,", None, "line 1: square 4 is \"checked\""),
        ("...  the top row\n..#\n#..", None, "line 1: square 4 is \" \""),
        ("K,,.\n.,.,.", None, "line 1: square 2 is empty"),
        ("0.5,0\n0,0", None, "line 1: square 1 is \"0.5\""),
        ("a,b,c,d,e\n1,0,0\n2,0,0\n3,0,0", None, "line 1: this labels 5 columns"),
        ("[[null,0,0],\n[0,0,0]]", None, "line 1: square 1 is \"null\""),
        ("S,infinity,0\n0,0,T", None, "line 1: square 2 is \"infinity\""),
        ("[[0,0],\n[0,0]", None, "line 2: a bracket of the matrix is never closed"),
        ("[[0,0],[0,0]]\n[[0,0]]", None, "line 2: the brackets do not make one list"),
        ("[[0 0]\n ...\n [0 0]]", None, "line 2: '.' is outside the rows"),
        ("type octile\nheight 3\nwidth 2\nmap\n..\n..", None, "is 2x2 but the board is 3x2"),
        ("+---+---+\n| r | k |\n+---+---+", None, "--fen"),
        ("♜ . .\n. . .", None, "--fen"),
        ("01\n10", Some("free=1"), "line 1: square 1 is \"0\"; --marks does not list it"),
        ("..", Some("free=a,blocked=a"), "two meanings"),
        ("..", Some("wall=a"), "give marks for free, blocked, start or target"),
    ] {
        let problem = grid(text, marks).unwrap_err();
        assert!(problem.contains(cause), "{text}: {problem}");
    }
}

#[test]
fn doubtful_costs_are_refused_unless_the_board_decides() {
    for (text, cause) in [
        ("2 2\n1 1\n1 1", "line 1: this could be the size or the first row"),
        ("0,1,2\n5,5,5\n5,5,5", "could be costs or labels"),
        ("0,5,5\n1,5,5\n2,5,5\n3,5,5", "could be costs or labels"),
        ("1,2,3\n5,5,5\n5,5,5\n5,5,5", "could be costs or labels"),
        ("id,west,east\n1,5,5\n2,5,5\n3,5,5\n4,5,5", "could be costs or labels"),
        ("1,2,3\n\n4,5,6\n7,8,9", "could be costs or labels"),
        ("1,8,8,8\n2,8,8,8\n3,8,8,8", "could be costs or labels"),
        ("1,5;2\n3;4", "line 1: square 1 is \"1,5\""),
        ("1,2,3\n\"1,000\",2,3", "line 2: square 1 is \"1,000\""),
        ("1;2;3\n1.000;2;3", "a decimal point or a thousands separator"),
        ("1,2,3\n4,,6", "line 2: square 2 is empty"),
        ("Row;Col;Weight\n0;0;3\n0;1;5", "line 1: under this header each line is one square"),
        ("row,a,b\n1,5,5\n2,5,5\n4,5,5", "line 1: this labels 2 columns"),
        ("7 2 3\n4 5", "line 2: this row has 2 squares"),
        ("wall,2,3\n4,5,6", "line 1: square 1 is \"wall\""),
        ("7 1000001 1", "from 0 to 1000000"),
    ] {
        let problem = costs(text, None).unwrap_err();
        assert!(problem.contains(cause), "{text}: {problem}");
    }
    let values = |text, shape| costs(text, shape).unwrap().values;
    assert_eq!(values("2 2\n1 1\n1 1", Some((2, 2))), [1; 4]);
    assert_eq!(values("0,1,2\n5,5,5\n5,5,5", Some((2, 3))), [5; 6]);
    assert_eq!(values("0,1,2\n\n5,5,5\n5,5,5", Some((2, 3))), [5; 6]);
    assert_eq!(values("A,B,C\n\n5,5,5\n5,5,5", None), [5; 6]);
    assert_eq!(values("1,2,3\n4,5,6\n7,8,9", None), [1, 2, 3, 4, 5, 6, 7, 8, 9]);
    assert_eq!(values("2\n163\n381", None), [1, 6, 3, 3, 8, 1]);
    assert_eq!(values("163\n381", Some((2, 1))), [163, 381]);
    assert!(costs("1 2 3", Some((8, 8))).unwrap_err().contains("is 1x3 but the board is 8x8"));
}
