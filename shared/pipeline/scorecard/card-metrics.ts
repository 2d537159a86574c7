import type { Metrics } from '../../evidence/metrics.ts';
import { sizeFindings } from '../../evidence/quality/feed-checks.ts';
import { gateOf, onlyIf, warningsIn } from '../../evidence/quality/finding.ts';
import { runFindings } from '../../evidence/quality/run-checks.ts';
import { batchFindings, behaviourFinding, byBehaviour, overallFindings } from '../../evidence/scorecard/card-checks.ts';
import { CREDIBILITY_LEVELS, type WindowDays } from '../../evidence/scorecard/card-evidence.ts';
import { distanceBands, movementOf } from '../../evidence/scorecard/card-tally.ts';
import { distanceFor } from '../../scorecard/credibility.ts';
import { overallModel, type Scorecard } from '../../scorecard/scorecard.ts';
import { isoDay } from '../../table/times/days.ts';
import { counted } from '../../wording.ts';
import { measuredOf, modelMetrics, type RunFacts } from '../model-metrics.ts';
import type { Plan, TripSchema } from '../workspace/records.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { cardGate } from './card-review.ts';
import { tripCountsOf } from './trip-counts.ts';

/** A window may end this many days after its last trip before that is pointed out. */
const QUIET_DAYS = 2;

/** The content of a scorecard's metrics.json. */
export async function cardMetrics(space: Workspace, card: Scorecard, facts: RunFacts): Promise<Metrics> {
  const { plan, tally, review, rows } = facts;
  const [trips, schema] = await Promise.all([tripCountsOf(space, plan), plan.join && space.get('trips')]);
  // A behaviour's model knows only the drivers who drove enough.
  const enough = { read: rows.scored + rows.rejected, scored: rows.scored, rejected: rows.rejected };
  const own = { ...facts, rows: enough, plan: { ...plan, warnings: [], previousRows: undefined } };
  const behaviours = await Promise.all(
    card.behaviours.map(async ({ column, weight, model }, k) => {
      const ownReview = review?.behaviours && { ...review, ...review.behaviours[k] };
      return {
        column,
        weight,
        metrics: await modelMetrics(model, { ...own, tally: tally?.behaviours?.[k], review: ownReview }),
      };
    }),
  );
  const gathered = (textsOf: (metrics: Metrics) => readonly string[] | undefined): string[] =>
    byBehaviour(
      behaviours.map(({ column }) => column),
      behaviours.map(({ metrics }) => textsOf(metrics) ?? []),
    );

  const overall = overallModel(card);
  const measured = await measuredOf(overall, facts);
  const bands = tally?.card ? distanceBands(card.bands, tally.card, !!card.credibility) : [];
  const ofCard = review?.findings ?? [
    ...batchFindings(card, plan.options.hold, rows, trips),
    ...sizeFindings(plan.options.hold, rows.read, plan.previousRows),
  ];
  const findings = [
    ...ofCard,
    ...overallFindings(bands),
    ...runFindings(overall, measured).filter(({ topic }) => OF_OVERALL.includes(topic)),
  ];
  const reasons = [...gateOf(ofCard).reasons, ...gathered(({ hold }) => hold?.reasons)];
  const curve = card.credibility;
  return {
    ...measured,
    gate: review && cardGate(card, review),
    hold: review ? undefined : { held: reasons.length > 0, reasons },
    findings: [...findings, ...behaviours.map(({ column, metrics }) => behaviourFinding(column, metrics.findings))],
    warnings: [
      ...new Set([
        ...warningsIn(findings),
        ...plan.warnings,
        ...windowNotes(plan, schema),
        ...gathered(({ warnings }) => warnings),
      ]),
    ],
    scorecard: {
      window: windowDays(plan, schema),
      trips,
      bands,
      movement: tally?.card && movementOf(tally.card),
      distanceNeeded:
        curve &&
        CREDIBILITY_LEVELS.map((credibility) => ({
          credibility,
          distance: Number(distanceFor(curve, credibility).toPrecision(2)),
        })),
      behaviours,
    },
  };
}

/** The checks of a run that say something of the overall score, beyond what they say of each behaviour. */
const OF_OVERALL = ['Rejections', 'Groups', 'Claims'];

function windowDays({ options }: Plan, schema?: TripSchema): WindowDays | undefined {
  if (!schema?.windows) return undefined;
  const [from, to, previousFrom, previousTo] = [...schema.windows.current, ...schema.windows.previous].map(isoDay);
  return { from, to, previousFrom, previousTo, timeZone: options.trips?.timeZone ?? 'UTC' };
}

/** Says where the window does not end with the trips. */
function windowNotes({ options }: Plan, schema?: TripSchema): string[] {
  const times = schema?.time === undefined ? undefined : schema.formats[schema.time];
  if (times?.kind !== 'time' || !schema?.windows) return [];
  const end = schema.windows.current[1];
  const later = times.days.filter(([day]) => day > end);
  const last = times.days.findLast(([day]) => day <= end)?.[0] ?? end;
  const strays = counted(
    later.reduce((total, [, trips]) => total + trips, 0),
    'trip',
  );
  return [
    ...onlyIf(
      !options.asOf && later.length > 0,
      `The window ends on ${isoDay(end)}, before ${strays} dated over a month after all the rest. To count those, give --as-of.`,
    ),
    ...onlyIf(end - last > QUIET_DAYS, `The window ends on ${isoDay(end)}, but its last trip is on ${isoDay(last)}.`),
  ];
}
