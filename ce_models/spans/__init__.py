"""Operations on sets of spans: overlap resolution and filtering."""
