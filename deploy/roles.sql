-- For psql 15 or later, as a superuser. Bulkhead's login is none, so row-level security binds it.
\getenv password LOGIN_PASSWORD
CREATE ROLE bulkhead LOGIN PASSWORD :'password';
CREATE ROLE bulkhead_runtime;
GRANT bulkhead_runtime TO bulkhead;
CREATE DATABASE bulkhead OWNER bulkhead;
REVOKE CONNECT ON DATABASE bulkhead FROM PUBLIC;
