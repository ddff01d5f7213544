//! The files of the page, from `web/page`. They are compiled in, and load nothing from elsewhere.

use http::Response;
use http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use tonic::body::Body;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

macro_rules! files {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/web/page/", $name)))),*].as_slice()
    };
}

const FILES: &[(&str, &str)] = files! {
    "index.html" "style.css" "icon.svg"
    "address.js" "answer.js" "board.js" "chances.js" "clipboard.js" "colours.js" "curve.js" "dom.js" "duel.js"
    "examples.js" "form.js" "format.js" "game.js" "job.js" "kinds.js" "layers.js" "layout.js" "main.js"
    "maker.js" "marks.js" "moves.js" "outage.js" "path.js" "picture.js" "pieces.js" "player.js" "puzzle.js"
    "refusals.js" "requests.js" "rpc.js" "score.js" "setup.js" "snippets.js" "squares.js" "starts.js"
    "state.js" "terrain.js" "tools.js" "verdict.js" "walk.js"
};

pub(super) fn file(path: &str) -> Option<Response<Body>> {
    let wanted = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    let &(name, text) = FILES.iter().find(|(name, _)| *name == wanted)?;
    let content_type = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    let response = Response::builder()
        .header(CONTENT_TYPE, content_type)
        .header(CONTENT_SECURITY_POLICY, POLICY)
        .header(X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(REFERRER_POLICY, "no-referrer")
        // The files of two releases must not be mixed.
        .header(CACHE_CONTROL, "no-cache");
    response.body(Body::new(http_body_util::Full::from(text))).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_file_of_the_page_is_served() {
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/web/page")).unwrap() {
            let path = format!("/{}", entry.unwrap().file_name().display());
            assert!(super::file(&path).is_some(), "{path}");
        }
    }
}
