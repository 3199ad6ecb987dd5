use std::path::Path;

use lineament_datasets::{Result, read_eyes, read_names, read_pairs};

/// Reads `text` as a list that lies beside `a/1.png` and `b 2.png`.
fn read<T>(text: impl AsRef<[u8]>, reader: impl Fn(&Path, &Path) -> Result<T>) -> Result<T> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("a")).unwrap();
    for (name, content) in [("a/1.png", &b""[..]), ("b 2.png", b""), ("list.csv", text.as_ref())] {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    reader(&folder.path().join("list.csv"), folder.path())
}

fn names(text: impl AsRef<[u8]>) -> Result<Vec<String>> {
    read(text, |list, folder| {
        let (paths, names): (Vec<_>, _) =
            read_names(list)?.into_iter().map(|row| (row.path, row.name)).unzip();
        assert_eq!(paths, [folder.join("a/1.png"), folder.join("b 2.png")]);
        Ok(names)
    })
}

fn eyes(text: &str) -> Result<[[f32; 2]; 2]> {
    read(text, |list, _| Ok(read_eyes(list)?[0].eyes))
}

#[test]
fn names_read_the_same_however_the_list_was_saved() {
    let unicode_text = "\u{feff}path\tname\r\na/1.png\tNg, Zoë\r\nb 2.png\t007\r\n";
    let lists: [Vec<u8>; 7] = [
        "a/1.png,\"Ng, Zoë\"\nb 2.png,007".into(),
        "\u{feff}Path, Name\r\n a/1.png, \"Ng, Zoë\"\r\n\r\n,\r\nb 2.png ,007,\r\n".into(),
        "sep=;\nOur class;\n\nDatei;Wer\na\\1.png;Ng, Zoë\nb 2.png;007\n".into(),
        "id;NAME;file name\r1;Ng, Zoë;a/1.png\r2;007;b 2.png\r".into(),
        "path|name\na/1.png|Ng, Zoë\npath|name\n# the second\nb 2.png|007\n".into(),
        "a/1.png \"Ng, Zoë\"\n\"b 2.png\"   007\n".into(),
        unicode_text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for list in lists {
        assert_eq!(names(&list).unwrap(), ["Ng, Zoë", "007"], "{}", list.escape_ascii());
    }
}

#[test]
fn a_doubtful_list_is_refused_with_its_line() {
    let cases: [(&[u8], &str); 7] = [
        (b"path,name\na/1.png,\nb 2.png,Bob\n", "line 2: the name is missing"),
        (b"a/1.png,Ada\nb 2.png,ADA\n", "line 2: \"ADA\" is spelled \"Ada\" on line 1"),
        (b"a/1.png,Ada\nb 2.png,Ng, Bob\n", "line 2: several columns"),
        (b"path,name\na/1.png,Ada\nb 2.png,Ng, Bob\n", "line 3: it has more cells"),
        (b"a/1.png,Ada\nTotal,1\n", "line 2: \"Total\" is not a picture"),
        (b"a/1.png,Zo\xeb\n", "save it as \"CSV UTF-8\""),
        (b"path,name\n", "no row names a picture"),
    ];
    for (list, expected) in cases {
        let message = names(list).unwrap_err().to_string();
        assert!(message.contains("list.csv") && message.contains(expected), "{message}");
    }
}

#[test]
fn eyes_come_in_either_order_and_with_either_decimal_mark() {
    for list in [
        "a/1.png,30.5,50,62,51",
        "file;lx;ly;rx;ry\na/1.png;62;51;30,5;50",
        "Right eye Y,Left eye X,name,path,Right eye X,Left eye Y\n51,30.5,Ada,a/1.png,62,50",
    ] {
        assert_eq!(eyes(list).unwrap(), [[30.5, 50.0], [62.0, 51.0]], "{list}");
    }
    for (list, expected) in [
        ("a/1.png;1.234;50;62;51", "fraction or thousands"),
        ("a/1.png,NaN,50,62,51", "not a number"),
        ("a/1.png,30,50,62", "expected the columns"),
        ("a/1.png,30,50,62,51\na/1.png,31,50,62,51", "other eyes on line 1"),
    ] {
        assert!(eyes(list).unwrap_err().to_string().contains(expected), "{list}");
    }
}

#[test]
fn pairs_may_have_further_columns() {
    let list = "No.;First;Second;Same\n1;a/1.png;b 2.png;yes\n";
    let (pairs, folder) =
        read(list, |list, folder| Ok((read_pairs(list)?, folder.to_owned()))).unwrap();
    assert_eq!(pairs, [[folder.join("a/1.png"), folder.join("b 2.png")]]);
}

#[test]
fn a_mistyped_first_row_is_not_taken_for_the_header() {
    for text in ["path,name\nc.jgp,Cy\na/1.png,Al\n", "\nc.jgp,Cy\na/1.png,Al\n"] {
        let message = names(text).unwrap_err().to_string();
        assert!(message.contains("line 2") && message.contains("c.jgp"), "{message}");
    }
    assert_eq!(names("file.path,name\na/1.png,Al\nb 2.png,Bo\n").unwrap(), ["Al", "Bo"]);
}
