//! Files that are passed over without a problem.

use std::ffi::OsStr;
use std::path::Path;

use infer::MatcherType;

/// Enough for the signature of any media format.
pub const SNIFF_BYTES: u64 = 512;

/// Editors' and downloaders' working files. Not `.part`: yt-dlp writes live chat there.
const TEMPORARY_ENDINGS: &[&str] =
    &["~", ".swp", ".swo", ".swx", ".tmp", ".temp", ".crdownload", ".ytdl"];
const SYSTEM_NAMES: &[&str] = &["thumbs.db", "desktop.ini", "4913", "lost+found", "@eadir"];
/// Subtitles and pictures that are text.
const TEXT_MEDIA: &[&str] =
    &["srt", "vtt", "ass", "ssa", "ttml", "sbv", "lrc", "srv1", "srv2", "srv3", "json3", "svg"];
/// For streams that begin with no signature, or have been allocated but not yet written.
const BINARY_MEDIA: &[&str] = &[
    "mp4", "m4a", "m4v", "m4s", "mkv", "webm", "mov", "avi", "flv", "ts", "mp3", "aac", "ogg",
    "opus", "wav", "png", "jpg", "jpeg", "gif", "webp", "bmp",
];

/// A hidden or temporary file or folder.
pub fn by_name(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    name.starts_with(['.', '~'])
        || (name.starts_with('#') && name.ends_with('#'))
        || name.contains(".part-frag")
        || TEMPORARY_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || SYSTEM_NAMES.contains(&name.as_str())
}

/// Video, sound, a picture or subtitles.
pub fn is_media(path: &Path, head: &[u8]) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let extension = name.trim_end_matches(".part").rsplit('.').next().unwrap_or_default();
    // Some signatures are as weak as "BM", with which a line of text can start.
    let control = head.iter().any(|&byte| byte < b'\t');
    let binary = control && encoding_rs::Encoding::for_bom(head).is_none();
    let kind = infer::get(head).map(|kind| kind.matcher_type());
    let signed = matches!(kind, Some(MatcherType::Video | MatcherType::Audio | MatcherType::Image));
    let named = BINARY_MEDIA.contains(&extension);
    (binary && (signed || named))
        || (signed && named)
        || TEXT_MEDIA.contains(&extension)
        || head.starts_with(b"WEBVTT")
}
