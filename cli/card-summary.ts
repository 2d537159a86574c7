import type { Metrics } from '../shared/evidence/metrics.ts';
import { counted, whole } from '../shared/wording.ts';

/** The opening of a scorecard's summary. */
export function cardLines(
  { task, rows, timings, findings }: Metrics,
  card: NonNullable<Metrics['scorecard']>,
): string[] {
  const { window, trips, movement, behaviours } = card;
  const during = window ? ` from ${window.from} to ${window.to}` : '';
  const lines = [
    `${task === 'fit' ? 'Fitted on' : 'Scored'} ${whole(rows.scored)} of ${counted(rows.read, 'driver')}${during}, in ${timings.total.toFixed(1)} s. ` +
      `${whole(rows.tooLittleDriving ?? 0)} drove too little, and ${whole(rows.rejected)} ${rows.rejected === 1 ? 'was' : 'were'} rejected.`,
  ];
  if (window && trips) {
    lines.push(
      `Trips: ${whole(trips.read)} read = ${whole(trips.used)} used (${whole(trips.inWindow)} in the window, the rest in the one before) + ` +
        `${whole(trips.outside)} outside + ${whole(trips.rejected)} rejected.`,
    );
    const { files, rows: unread } = trips.unread;
    if (files + unread > 0)
      lines.push(
        `Not read, as they lie outside both windows: ${counted(files, 'file')} and ${counted(unread, 'other row')}.`,
      );
  }
  lines.push(`Behaviours: ${behaviours.map(({ column, weight }) => `${column} (${weight})`).join(', ')}.`);
  lines.push(
    ...findings.filter(({ topic, tone }) => topic === 'Credibility' && tone === 'good').map(({ text }) => text),
  );
  if (movement) {
    const { better, worse, steady } = movement.changes;
    lines.push(`Since the window before: ${whole(better)} better, ${whole(worse)} worse and ${whole(steady)} steady.`);
  }
  return lines;
}
