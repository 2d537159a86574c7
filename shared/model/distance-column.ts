import { looseKey } from '../table/names.ts';

const DISTANCE = /^(total )?(kms?|kilomet(er|re)s|miles|mileage|distance|hours)( (km|miles|driven|total))?$/;

/** The place of the covariate that is named as a distance or a time driven, or -1. It is only ever shown. */
export const distancePlace = (variables: readonly { readonly kind: string; readonly column: string }[]): number =>
  variables.findIndex(({ kind, column }) => kind === 'number' && DISTANCE.test(looseKey(column)));
