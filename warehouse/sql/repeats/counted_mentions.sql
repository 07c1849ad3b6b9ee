FROM {mentions} AS mention
ANTI JOIN {boilerplate} AS boilerplate USING (passage)
ANTI JOIN {duplicates} AS duplicates USING (version)
