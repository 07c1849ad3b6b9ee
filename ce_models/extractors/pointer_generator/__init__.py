"""The pointer-generator network of Shvets and Wanner (2020), section 3."""
