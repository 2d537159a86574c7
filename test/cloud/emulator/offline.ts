/** With these, neither the SDK nor the CDK can reach an account, whatever credentials the machine holds. */
export const OFFLINE = {
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_ACCESS_KEY_ID: 'test',
  AWS_SECRET_ACCESS_KEY: 'test',
  AWS_REGION: 'us-east-1',
  AWS_EC2_METADATA_DISABLED: 'true',
  CDK_DISABLE_CLI_TELEMETRY: 'true',
};

export const REGION = OFFLINE.AWS_REGION;
export const ACCOUNT = '000000000000';
