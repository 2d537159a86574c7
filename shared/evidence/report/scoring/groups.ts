import { THIN_CATEGORY } from '../../../model/encoding/encoding.ts';
import type { Model } from '../../../model/model.ts';
import type { Group, Grouping } from '../../../model/stored-evidence.ts';
import { Z_90 } from '../../../numeric/normal.ts';
import { nameKey } from '../../../table/names.ts';
import { counted, listed } from '../../../wording.ts';
import { isUneven } from '../../groups.ts';
import type { Metrics } from '../../metrics.ts';
import { type JudgedGrouping, judgedGroups } from '../../quality/run-checks.ts';
import { type Content, type Html, html } from '../html.ts';
import { formatCount, formatFixed, formatPercent } from '../numbers.ts';
import { badge, note, paragraph, section, table } from '../parts.ts';

const MOST_COLUMNS = 12;
const MOST_GROUPS = 15;

export function groupsSection(model: Model, metrics: Metrics): Content {
  const groupings = judgedGroups(model, metrics).filter(({ groups }) => groups.length > 0);
  if (groupings.length === 0) return false;
  const guarded = new Set(model.options.protected?.map(nameKey));
  const isGuarded = ({ column }: Grouping): boolean => guarded.has(nameKey(column));
  const urgency = (grouping: Grouping): number => 2 * Number(isGuarded(grouping)) + Number(isUneven(grouping));
  const ordered = groupings.toSorted((a, b) => urgency(b) - urgency(a));
  const others = ordered.slice(MOST_COLUMNS).map(({ column }) => column);
  return section(
    'Groups',
    paragraph(
      'Where scores treat a group like the rest, its mean score is near 50, and 10%, 50% and 90% of it lie under ',
      'those percentiles of their peers. A group outside the formula can differ because it drives differently.',
    ),
    ordered.slice(0, MOST_COLUMNS).map((grouping) => groupingPart(grouping, isGuarded(grouping))),
    others.length > 0 && note(`metrics.json also has ${listed(others)}.`),
    note(
      '± gives a 90% interval. A range of shares runs from those under the percentile to those under it or tied with it. ',
      'A group is marked “Differs” where its mean score or a share misses by over a point beyond sampling error, allowing for the number of groups.',
    ),
  );
}

function groupingPart({ column, groups, isHeldOut }: JudgedGrouping, isGuarded: boolean): Content {
  // A tiny group's figures say nothing, and come near to naming a driver.
  const large = groups.filter(({ rows }) => rows >= THIN_CATEGORY);
  const ordered = large.toSorted((a, b) => Number(a.calibrated) - Number(b.calibrated) || b.rows - a.rows);
  const kept = new Set(ordered.slice(0, MOST_GROUPS));
  const [small, spare] = [groups.length - large.length, large.length - kept.size];
  const omitted = [
    ...(spare > 0 ? [`${counted(spare, 'group')} after those that differ and the largest`] : []),
    ...(small > 0 ? [`${counted(small, 'group')} of under ${THIN_CATEGORY} rows`] : []),
  ];
  const shown = groups.filter((group) => kept.has(group));
  return [
    shown.length > 0 && groupTable(column + (isGuarded ? ' (protected)' : ''), shown, isHeldOut),
    omitted.length > 0 && note(`Of ${column}, only metrics.json has ${omitted.join(', and ')}.`),
  ];
}

/** `tie` is the response at which the groups' `tied` drivers are. */
export function groupTable(heading: string, groups: readonly Group[], isHeldOut: boolean, tie?: number): Html {
  const ofTied = [
    { heading: `At ${tie}`, cell: ({ tied, rows }: Group) => formatPercent((tied?.rows ?? 0) / rows, 0) },
    { heading: 'Their mean score', cell: ({ tied }: Group) => (tied ? formatFixed(tied.meanScore, 1) : '') },
  ];
  const coverages = groups[0].levels.map(({ tau }, k) => ({
    heading: `Under ${Math.round(100 * tau)}th`,
    cell: ({ levels }: Group) => coverageText(levels[k]),
  }));
  return table(groups, [
    {
      heading,
      cell: ({ label, calibrated }) => [label, !calibrated && [' ', badge('caution', 'Differs')]],
      text: true,
    },
    { heading: isHeldOut ? 'Held-out rows' : 'Rows', cell: ({ rows }) => formatCount(rows) },
    {
      heading: 'Mean score',
      cell: ({ meanScore, meanScoreError }) =>
        html`${formatFixed(meanScore, 1)} <small class="margin">± ${formatFixed(Z_90 * meanScoreError, 1)}</small>`,
    },
    ...(tie === undefined ? [] : ofTied),
    ...coverages,
  ]);
}

function coverageText({ coverage, strictCoverage }: Group['levels'][number]): string {
  return coverage - strictCoverage < 0.01
    ? formatPercent(coverage)
    : `${formatFixed(100 * strictCoverage, 0)}–${formatPercent(coverage, 0)}`;
}
