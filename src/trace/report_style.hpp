#pragma once

#include <string_view>

namespace tine::detail {

inline constexpr std::string_view report_style = R"css(
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2330; --soft: #5b6675;
  --line: #dfe3e9; --task: #2f6fd0; --blocked: #eda13a; --alarm: #c8372d; --good: #1f8a56;
  --depth: #7b61c4 }
@media (prefers-color-scheme: dark) { :root { --page: #12161c; --card: #1b212a; --ink: #e6eaf0;
  --soft: #9aa6b6; --line: #323b48; --task: #5b9bf5; --alarm: #ff7468; --good: #4cc38a;
  --depth: #a48cf0 } }
body { max-width: 1080px; margin: 0 auto; padding: 28px 20px 48px; background: var(--page);
  color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 26px }
h2 { margin: 32px 0 4px; font-size: 19px }
h3 { margin: 0 0 4px; font-size: 15px }
p { margin: 4px 0 }
small, .note { color: var(--soft); font-size: 13px; font-weight: normal }
h3 small { margin-left: 8px }
.card { margin: 10px 0; padding: 14px 18px; background: var(--card); border: 1px solid var(--line);
  border-radius: 8px; overflow-x: auto }
.finding { border-left: 4px solid var(--alarm) }
.healthy { border-left: 4px solid var(--good) }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(320px, 1fr)); gap: 8px 24px;
  align-items: start }
.key { margin-right: 16px; white-space: nowrap }
.key::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 5px;
  border-radius: 2px; background: var(--swatch) }
.key.rescue::before { clip-path: polygon(0 0, 100% 0, 50% 100%) }
.key.steal::before { width: 2px }
.shares { display: flex; height: 8px; margin: 8px 0 6px; border-radius: 4px; overflow: hidden }
.shares i { background: var(--swatch) }
.labels th + th { width: 12% }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th { color: var(--soft); font-weight: normal }
th, td { padding: 3px 0 3px 16px; text-align: right; white-space: nowrap }
td { border-top: 1px solid var(--line) }
tr > :first-child { padding-left: 0; text-align: left; white-space: normal }
svg { display: block; width: 100% }
.card > svg { min-width: 720px }
text { fill: var(--soft); font-size: 11px; dominant-baseline: central }
.middle { text-anchor: middle }
.end { text-anchor: end }
.grid { stroke: var(--line) }
.track { fill: var(--soft); fill-opacity: .08 }
.task { --swatch: var(--task) }
.blocked { --swatch: var(--blocked) }
.steal { --swatch: var(--ink) }
.rescue, .asleep { --swatch: var(--alarm) }
.searching { --swatch: var(--soft) }
.depth { --swatch: var(--depth) }
.most { --swatch: var(--task) }
.least { --swatch: var(--good) }
.ideal { --swatch: var(--soft); stroke-dasharray: 4 4 }
.task, .blocked, .steal, .rescue, .depth { fill: var(--swatch) }
.most, .least, .ideal { fill: none; stroke: var(--swatch); stroke-width: 2 }
.band { fill: var(--task); fill-opacity: .15 }
)css";

}  // namespace tine::detail
