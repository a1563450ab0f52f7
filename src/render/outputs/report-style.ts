/** The HTML report's whole style sheet. The offline page uses it too. */
export const REPORT_STYLE = `
:root{color-scheme:light dark;--ink:#1c2128;--dim:#57606a;--paper:#fff;--panel:#f5f6f8;--rule:#d0d7de;--good:#116329;--bad:#b3261e;--warn:#7d4e00;--accent:#0b57d0}
@media screen and (prefers-color-scheme:dark){:root{--ink:#e6edf3;--dim:#9da7b3;--paper:#0f1319;--panel:#181e26;--rule:#333c47;--good:#6fdd8b;--bad:#ff938a;--warn:#e8bd5a;--accent:#8ab4f8}}
*{box-sizing:border-box}
body{margin:0 auto;padding:1.5rem;max-width:72rem;background:var(--paper);color:var(--ink);font:15px/1.5 system-ui,sans-serif;overflow-wrap:break-word}
.long,pre{overflow-wrap:anywhere}
:focus-visible{outline:3px solid var(--accent);outline-offset:2px}
h1{font-size:1.5rem;margin:0 0 .5rem}
h2{font-size:1.2rem;margin:1.75rem 0 .75rem;padding-top:1rem;border-top:1px solid var(--rule)}
h2 small{display:block;font-size:.85rem;font-weight:400;color:var(--dim)}
h3{font-size:1rem;margin:1.5rem 0 .5rem}
h2,h3{break-after:avoid}
code,pre{font:.85rem ui-monospace,monospace}
pre{background:var(--panel);padding:.75rem;white-space:pre-wrap}
.good{color:var(--good)}.bad{color:var(--bad)}.warn{color:var(--warn)}.dim{color:var(--dim)}
.verdicts{display:grid;grid-template-columns:repeat(auto-fit,minmax(11.5rem,1fr));gap:.75rem;margin:0 0 1rem;padding:0;list-style:none}
.verdicts li{display:grid;grid-row:span 4;grid-template-rows:subgrid;grid-template-columns:minmax(0,1fr);row-gap:0;background:var(--panel);border-top:4px solid;border-radius:4px;padding:.75rem;break-inside:avoid}
.verdicts b{color:var(--ink);text-transform:capitalize}
.verdicts strong{font-size:1.25rem;margin:.25rem 0}
.verdicts small{color:var(--dim)}
.verdicts span{color:var(--ink)}
dl{display:grid;grid-template-columns:fit-content(35%) minmax(0,1fr);gap:.15rem 1rem;margin:.5rem 0}
dt{color:var(--dim)}dd{margin:0}
table{width:100%;border-collapse:collapse;margin:.5rem 0}
th,td{text-align:left;vertical-align:top;padding:.35rem .6rem;border-bottom:1px solid var(--rule)}
td{min-width:6em}
.column{display:none}
thead th{color:var(--dim);font-weight:600}
tr,.timeline tbody,.finding{break-inside:avoid}
.timeline{table-layout:fixed}
.timeline thead th:first-child{width:36%}
.timeline tbody th{background:var(--panel)}
.timeline th small{float:right;font-weight:400;color:var(--dim)}
.timeline td+td{border-left:1px solid var(--rule)}
.timeline p{margin:0 0 .35rem;font-size:.9rem}
.finding{border-left:4px solid;background:var(--panel);padding:.5rem .75rem;margin:.5rem 0}
.finding p{margin:.15rem 0;color:var(--ink)}
.finding dl{margin:0 0 .5rem 1rem;font-size:.9rem}
.finding dd,.finding code{color:var(--ink)}
.headline{border-left:6px solid;border-radius:4px;background:var(--panel);padding:1rem 1.25rem;break-inside:avoid}
.headline .label{margin:0;font-size:.85rem;font-weight:700;letter-spacing:.05em;text-transform:uppercase}
.headline h2{margin:0;padding:0;border:0;font-size:1.35rem;line-height:1.3}
.headline h3{margin:.9rem 0 0;color:var(--ink)}
.headline ul{margin:.4rem 0 0;padding-left:1.2rem;color:var(--ink)}
summary{cursor:pointer}
.fold{margin:1rem 0}
.fold>summary{font-weight:600;color:var(--accent)}
.row{margin:0;border-bottom:1px solid var(--rule)}
.row>summary,p.row{padding:.4rem 0}
p.row{padding-left:1.05em}
.row>summary>b,p.row>b{display:inline-block;min-width:6.5em}
.verdict-words{float:right;color:var(--dim)}
.row::after,.row>summary::after{content:"";display:block;clear:both}
.row-body{padding:0 0 1rem 1rem}
@media (max-width:40rem){
body{padding:1rem}
.wide,.wide tbody,.wide tr,.wide th,.wide td{display:block}
.wide thead{display:none}
.wide tr{border-bottom:1px solid var(--rule)}
.wide td,.timeline td+td{border:0;padding:.15rem .6rem}
.column{display:inline-block;min-width:6em;margin-right:.5em;font-weight:600;color:var(--dim)}
.timeline th small,.verdict-words{float:none;display:block}
.headline{padding:.75rem}
.row-body{padding-left:0}
}
@media print{body{max-width:none;padding:0;font-size:10pt}.row::details-content{content-visibility:visible}.fold:not([open]){display:none}}
`;
