export { InputError } from './shared/errors.ts';
