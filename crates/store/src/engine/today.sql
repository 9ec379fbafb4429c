CREATE TEMP MACRO "current_date"() AS get_current_timestamp()::TIMESTAMP::DATE;
CREATE TEMP MACRO today() AS get_current_timestamp()::TIMESTAMP::DATE;
CREATE TEMP MACRO current_localtimestamp() AS get_current_timestamp()::TIMESTAMP
