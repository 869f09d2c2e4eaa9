// Reads the data that data.go wrote, and spells quantities.
// Comments in these files stand on lines of their own, so that html.go can drop them.

// In the order of the field constants in data.go.
const FIELDS = "start length cls streamRow engineRow critical name site about reason bytes waited call blocker count idle".split(" ");

async function decode(base64) {
  const bytes = Uint8Array.from(atob(base64), c => c.charCodeAt(0));
  const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  for (const panel of data.Panels) {
    let time = 0;
    const spans = (panel.Columns[0] || []).map((_, i) => {
      const s = {panel};
      FIELDS.forEach((field, k) => s[field] = panel.Columns[k][i]);
      for (const field of ["name", "site", "about", "reason"]) s[field] = data.Texts[s[field]];
      s.start = time += s.start;
      s.end = s.start + s.length;
      s.rows = [s.streamRow, s.engineRow];
      return s;
    });
    spans.forEach((s, i) => {
      s.call = s.call ? spans[i + s.call] : null;
      s.blocker = s.blocker ? spans[i + s.blocker] : null;
      if (s.call) (s.call.issued ||= []).push(s);
    });
    panel.Findings = (panel.Findings || []).map(list => list.map(i => spans[i]));
    panel.spans = spans.sort((a, b) => a.start - b.start);
    panel.Columns = null;
  }
  return data;
}

const digits = v => String(+(v >= 1000 ? v.toFixed(0) : v.toPrecision(3)));
const timeUnit = ns => ns >= 1e9 ? [1e9, " s"] : ns >= 1e6 ? [1e6, " ms"] : ns >= 1e3 ? [1e3, " µs"] : [1, " ns"];

function spellTime(ns) {
  const [length, name] = timeUnit(ns);
  return digits(ns / length) + name;
}

function spellBytes(n) {
  const power = Math.min(Math.floor(Math.log2(n) / 10), 3);
  return digits(n / 1024 ** power) + [" B", " KiB", " MiB", " GiB"][power];
}

// Returns about n round times from one to another, with labels.
function ticks(from, to, n) {
  const least = Math.max((to - from) / n, 1), power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find(m => m * power >= least), [length, name] = timeUnit(to), list = [];
  for (let t = Math.ceil(from / step) * step; t <= to; t += step) list.push([t, t ? +(t / length).toFixed(9) + name : "0"]);
  return list;
}

// Returns what the tooltip says of a span, as pairs of a label and a value.
function facts(s) {
  const many = s.count > 1;
  return [
    [many ? "over" : "time", spellTime(s.length) + ", from " + spellTime(s.start) + (s.panel.Simulated ? " (simulated)" : "")],
    ["merged", many && s.count + " spans, which ran for " + spellTime(s.length - s.idle)],
    ["size", s.bytes > 0 && spellBytes(s.bytes) + (s.length ? " at " + digits(s.bytes / s.length) + " GB/s" : "")],
    ["line", s.site],
    ["on", s.about],
    ["queued", s.waited > 0 && spellTime(s.waited)],
    ["waited for", s.reason],
    ["path", s.critical && "critical"],
  ].filter(pair => pair[1]);
}
