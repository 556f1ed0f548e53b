// Finds the markdown source of a span of rendered text.

/** Markdown syntax that is not rendered: a link's target, a list's number, a task's box, or one mark. */
const unseen = /\]\([^)\n]*\)|(?<=^\s*)\d+[.)] |\[[ x]\] |[\s*_~`\\[\]<>#|+-]/my;
const entity = /&#?\w+;/y;

/**
 * @param {RegExp} pattern a sticky one
 * @param {string} text
 * @param {number} at
 */
function matchAt(pattern, text, at) {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? "";
}

/**
 * @param {string} wanted
 * @param {string} source
 * @param {number} start
 * @returns {number} where the wanted characters end, or -1 if they do not begin at start
 */
function end(wanted, source, start) {
  let at = start;
  for (let i = 0; i < wanted.length; ) {
    const named = matchAt(entity, source, at);
    const meant =
      named && !wanted.startsWith(named, i) && new DOMParser().parseFromString(named, "text/html").body.textContent;
    const [raw, shown] = meant ? [named, meant.trim()] : [source[at], source[at]];
    if (raw && shown !== undefined && wanted.startsWith(shown, i)) {
      at += raw.length;
      i += shown.length;
      continue;
    }
    const skipped = i > 0 && matchAt(unseen, source, at);
    if (!skipped) return -1;
    at += skipped.length;
  }
  return at;
}

/**
 * @param {string} rendered
 * @param {string} source
 * @returns {string | undefined} the first stretch of the source that shows as the rendered text
 */
export function sourceOf(rendered, source) {
  const wanted = rendered.replace(/\s/g, "");
  for (let start = 0; wanted && start < source.length; start++) {
    const stop = end(wanted, source, start);
    if (stop >= 0) return source.slice(start, stop);
  }
}
