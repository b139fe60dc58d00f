// Self-signed certificates, made afresh so that none expires in the repository.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from './boards.js';

export function certificate(names = 'IP:127.0.0.1') {
  const dir = tempDir();
  const [certFile, keyFile] = [join(dir, 'cert.pem'), join(dir, 'key.pem')];
  const args =
    'req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test'.split(' ');
  execFileSync(
    'openssl',
    [...args, '-addext', `subjectAltName=${names}`, '-out', certFile, '-keyout', keyFile],
    { stdio: 'ignore' },
  );
  return {
    certFile,
    keyFile,
    pem: { cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8') },
  };
}
