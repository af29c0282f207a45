//! Embeds the maps in `assets`, and says what to install if SDL2 is missing.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    embed_maps()?;
    let uses_system_sdl = !matches!(env::var("CARGO_CFG_TARGET_OS").as_deref(), Ok("windows" | "macos"));
    if env::var_os("CARGO_FEATURE_WINDOW").is_some() && uses_system_sdl {
        require_sdl();
    }
    Ok(())
}

fn embed_maps() -> io::Result<()> {
    println!("cargo::rerun-if-changed=assets");
    let mut paths = fs::read_dir("assets/maps")?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "tmx"));
    paths.sort();
    let entries = paths.iter().filter_map(|path| path.file_stem()?.to_str()).map(|name| {
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/assets/maps/{name}.tmx\"))),")
    });
    let out_dir = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(Path::new(&out_dir).join("maps.rs"), format!("&[{}]", entries.collect::<String>()))
}

/// 2.0.18 brought `SDL_RenderGeometry`, which everything is drawn with.
fn require_sdl() {
    if pkg_config::Config::new().atleast_version("2.0.18").cargo_metadata(false).probe("sdl2").is_err() {
        for line in [
            "SDL2 (2.0.18 or later) was not found. Run scripts/play, which installs it, or one of:",
            "  sudo apt install libsdl2-dev pkg-config",
            "  sudo dnf install SDL2-devel pkgconf",
            "  sudo pacman -S sdl2 pkgconf",
            "A server needs no SDL2: cargo build --release --no-default-features",
        ] {
            println!("cargo::error={line}");
        }
    }
}
